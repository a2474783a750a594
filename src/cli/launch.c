#include "cli/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/installed.h"
#include "cli/loader/strings.h"
#include "cli/program.h"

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

// Adds `module` to LD_AUDIT, after the user's modules, which so see the names that the program asks
// for. It takes the place of that of an enclosing `heddle run`; returns whether there was one.
static bool add_audit_module(const char *module) {
    const char *before = getenv("LD_AUDIT");
    char *entries = format_text("%s", before ? before : ""), *kept = format_text("%s", "");
    bool nested = false;
    for (char *rest = entries, *entry; (entry = strtok_r(rest, ":", &rest));) {
        if (strcmp(basename(entry), AUDIT_MODULE) == 0) {
            nested = true;
            continue;
        }
        char *longer = format_text("%s%s:", kept, entry);
        free(kept);
        kept = longer;
    }
    set_variable("LD_AUDIT", format_text("%s%s", kept, module));
    return nested;
}

// Under an audit module the program's libraries live on spare static TLS: see loader/static_tls.c.
static void add_static_tls(void) {
    const char *before = getenv("GLIBC_TUNABLES");
    if (!before) before = "";
    set_variable("GLIBC_TUNABLES",
                 format_text("%s%s" STATIC_TLS_TUNABLE "%zu", before, *before ? ":" : "",
                             static_tls_in(before) + STATIC_TLS_ADDED));
}

// Under an audit module the libraries' other TLS comes from malloc. The sanitizers of GCC 12 and
// clang 14 guess the bounds of such a block from its address, and crash when they guess wrong.
// AddressSanitizer reads LSAN_OPTIONS too.
static void keep_sanitizers_from_guessing(void) {
    prepend_to_variable("LSAN_OPTIONS", "intercept_tls_get_addr=0");
    prepend_to_variable("TSAN_OPTIONS", "intercept_tls_get_addr=0");
}

_Noreturn void launch_on_heddle(char **argv) {
    char *module = installed_require("lib/heddle/" AUDIT_MODULE, "Heddle is not fully installed");
    if (strlen(module) >= AUDIT_PATH_LIMIT)
        fatal("the loader takes no path as long as '%s': move Heddle to a shorter one", module);
    bool nested = add_audit_module(module);
    if (!nested) {
        add_static_tls();
        keep_sanitizers_from_guessing();
    }
    const char *path = program_find(argv[0]);
    program_warn_if_out_of_reach(path);
    execute(path, argv);
}
