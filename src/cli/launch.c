#include "cli/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/program.h"
#include "cli/variables.h"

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

static _Noreturn void execute(const char *path, char **argv) {
    execvp(path, argv);
    int error = errno;
    bool lacks_interpreter = error == ENOENT && strchr(path, '/') && access(path, F_OK) == 0;
    inform("cannot run '%s': %s", argv[0],
           lacks_interpreter ? "its interpreter is missing" : strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
}

_Noreturn void launch(char **argv) { execute(argv[0], argv); }

_Noreturn void launch_on_heddle(char **argv) {
    struct loader_variables variables = loader_variables(true);
    for (int i = 0; i < NUM_LOADER_VARIABLES; i++)
        set_variable(variables.at[i].name, variables.at[i].value);
    const char *path = program_find(argv[0]);
    program_warn_if_out_of_reach(path);
    execute(path, argv);
}
