#include "cli/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "cli/command.h"
#include "cli/installed.h"
#include "cli/loader/names.h"
#include "cli/program.h"

#define RUN_FOLDER "lib/heddle/run"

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

// What `heddle run` preloads from its folder: see loader/loader.h.
static const char *const preloaded[] = {"heddle-preload.so", "stub-libgomp.so.1",
                                        "stub-libomp.so.5",  "stub-libomp.so",
                                        "stub-libiomp5.so",  "stub-libomp-heddle.so"};
#define SPLIT_GLIBC "libpthread.so.0:libdl.so.2"
#define PAST_ASAN "/ahead-of-libasan.so/.." // The README in that folder says why.

static bool is_replaced_library(const char *entry) {
    for (size_t i = 0; i < COUNT_OF(preloaded); i++)
        if (strcmp(basename(entry), preloaded[i]) == 0) return true;
    return library_kind(entry) == LIBRARY_RUNTIME;
}

static bool is_run_folder(const char *entry) {
    const char *rest = strstr(entry, "/" RUN_FOLDER);
    rest = rest ? rest + strlen("/" RUN_FOLDER) : "?";
    return !*rest || strcmp(rest, PAST_ASAN) == 0;
}

// See os/linux/split_glibc.h.
static bool has_split_glibc(void) {
    char version[32];
    return confstr(_CS_GNU_LIBC_VERSION, version, sizeof version) &&
           strverscmp(version, "glibc 2.34") < 0;
}

// The list in the variable `name`, without the entries that `is_dropped` picks.
static char *list_without(const char *name, const char *separators,
                          bool (*is_dropped)(const char *entry)) {
    char *rest = format_text("%s", getenv(name) ? getenv(name) : ""), *kept = NULL;
    for (const char *entry; (entry = strsep(&rest, separators));)
        if (!is_dropped(entry))
            kept = format_text("%s%s%s", kept ? kept : "", kept ? ":" : "", entry);
    return kept ? kept : "";
}

// Heddle's libraries follow the user's own, and take the place of those of an enclosing `heddle
// run`. LD_PRELOAD cannot hold a space, so under such a path the loader searches for them.
struct launch_variables launch_variables(void) {
    char *folder = installed_require(RUN_FOLDER, "Heddle is not fully installed");
    bool by_name = strpbrk(folder, " \t\n");
    char *preload = list_without("LD_PRELOAD", ": ", is_replaced_library);
    for (size_t i = 0; i < COUNT_OF(preloaded); i++) {
        const char *path = by_name ? "" : format_text("%s%s/", folder, i ? "" : PAST_ASAN);
        preload = format_text("%s%s%s%s", preload, *preload ? ":" : "", path, preloaded[i]);
    }
    // Some libraries decide as they load whether the process can have threads.
    if (!strstr(preload, SPLIT_GLIBC) && has_split_glibc())
        preload = format_text("%s:" SPLIT_GLIBC, preload);
    const char *others = list_without("LD_LIBRARY_PATH", ":", is_run_folder);
    return (struct launch_variables){
        preload,
        format_text("%s%s%s%s", folder, by_name ? PAST_ASAN : "", *others ? ":" : "", others)};
}

_Noreturn void launch_on_heddle(char **argv) {
    struct launch_variables variables = launch_variables();
    set_variable("LD_PRELOAD", variables.preload);
    set_variable("LD_LIBRARY_PATH", variables.library_path);
    const char *path = program_find(argv[0]);
    program_warn_if_out_of_reach(path);
    execute(path, argv);
}
