#include "given.h"

#include <stdio.h>

#include "base/message.h"
#include "check.h"

const struct resolved *resolve(int device, const char *const environment[]) {
    static struct resolved resolved;
    static struct assignment *list;
    assignments_free(&list);
    resolved = (struct resolved){0};

    FILE *real_stderr = stderr,
         *capture = fmemopen(resolved.warnings, sizeof resolved.warnings, "w");
    CHECK(capture);
    stderr = capture;
    assignments_add_all(&list, (char *const *)environment);
    assignments_check(list);
    stderr = real_stderr;
    fclose(capture);
    warnings_enable(true);

    resolved.values = assignments_resolve(list, device);
    return &resolved;
}
