// The error directive.
#include <stdio.h>

#include "abi/kmp/types.h"
#include "base/message.h"
#include "core/thread.h"

LLVM_ENTRY(void, __kmpc_error, const struct kmp_location *location, int severity,
           const char *message) {
    thread_current();
    EMIT(EVENT_ERROR, CALLER,
         &((struct error_directive){message, SIZE_MAX, severity != SEVERITY_WARNING}), 0);
    char file[256], position[sizeof file + 16] = "";
    int line = 0;
    if (location && location->source &&
        sscanf(location->source, ";%255[^;];%*[^;];%9d", file, &line) == 2 && line > 0)
        snprintf(position, sizeof position, " at %s:%d", file, line);
    const char *colon = message ? ": " : "";
    if (severity != SEVERITY_WARNING)
        fatal("error directive encountered%s%s%s", position, colon, message ? message : "");
    warn_user("error directive encountered%s%s%s", position, colon, message ? message : "");
}
