#include "cli/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/tree.h"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

void set_variable(const char *name, const char *value) {
    if (setenv(name, value, 1)) fatal("cannot set %s: %s", name, strerror(errno));
}

void prepend_to_variable(const char *name, const char *item) {
    const char *rest = getenv(name);
    char *list = rest && *rest ? format_text("%s:%s", item, rest) : format_text("%s", item);
    set_variable(name, list);
    free(list);
}

_Noreturn void launch(char **argv) {
    execvp(argv[0], argv);
    int error = errno;
    inform("cannot run '%s': %s", argv[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
}

_Noreturn void launch_on_heddle(char **argv) {
    prepend_to_variable("LD_LIBRARY_PATH", tree_path("lib/heddle"));
    launch(argv);
}
