#include "cli/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "cli/command.h"
#include "cli/installed.h"
#include "cli/loader/names.h"

#define RUN_FOLDER "lib/heddle/run"
#define PAST_ASAN "/ahead-of-libasan.so/.." // The README in that folder says why.
#define SPLIT_GLIBC "libpthread.so.0:libdl.so.2"
#define CORE "libomp-heddle.so"

static const char *const preloaded[] = {"heddle-preload.so", "stub-libgomp.so.1",
                                        "stub-libomp.so.5",  "stub-libomp.so",
                                        "stub-libiomp5.so",  "stub-libomp-heddle.so"};

const char *glibc_version(void) {
    static char version[32];
    confstr(_CS_GNU_LIBC_VERSION, version, sizeof version);
    return version;
}

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_own_library(const char *entry) {
    const char *name = strrchr(entry, '/') ? strrchr(entry, '/') + 1 : entry;
    for (size_t i = 0; i < COUNT_OF(preloaded); i++)
        if (strcmp(name, preloaded[i]) == 0) return true;
    return strcmp(name, CORE) == 0;
}

static bool is_any_runtime(const char *entry) {
    return is_own_library(entry) || library_kind(entry) == LIBRARY_RUNTIME;
}

static bool is_own_folder(const char *entry) {
    return ends_with(entry, "/" RUN_FOLDER) || ends_with(entry, "/" RUN_FOLDER PAST_ASAN) ||
           ends_with(entry, "/lib/heddle/.");
}

static char *joined(const char *first, const char *second) {
    return format_text("%s%s%s", first, *first && *second ? ":" : "", second);
}

// The list without the entries that `is_dropped` picks. An empty entry has a meaning, and stays.
static char *list_without(char *list, const char *separators, bool (*is_dropped)(const char *)) {
    char *kept = NULL;
    for (const char *entry; (entry = strsep(&list, separators));)
        if (!is_dropped(entry))
            kept = format_text("%s%s%s", kept ? kept : "", kept ? ":" : "", entry);
    return kept ? kept : "";
}

static char *copy_of_variable(const char *name) {
    const char *value = getenv(name);
    return format_text("%s", value ? value : "");
}

// LD_PRELOAD cannot hold a space, so under such a path the loader searches for the libraries.
static void add_for_glibc(const char **preload, const char **library_path) {
    char *folder = installed_require(RUN_FOLDER, "Heddle is not fully installed");
    bool by_name = strpbrk(folder, " \t\n");
    for (size_t i = 0; i < COUNT_OF(preloaded); i++) {
        const char *path = by_name ? "" : format_text("%s%s/", folder, i ? "" : PAST_ASAN);
        *preload = joined(*preload, format_text("%s%s", path, preloaded[i]));
    }
    // Some libraries decide as they load whether the process can have threads.
    if (strverscmp(glibc_version(), "glibc 2.34") < 0) *preload = joined(*preload, SPLIT_GLIBC);
    *library_path = joined(format_text("%s%s", folder, by_name ? PAST_ASAN : ""), *library_path);
}

// musl searches LD_LIBRARY_PATH before RPATH, so the ordinary stubs do for the usual names. The
// core comes before a runtime of any other name. The dot tells this entry from one of the user's
// own.
static void add_for_musl(const char **preload, const char **library_path) {
    char *core = installed_require("lib/heddle/" CORE, "Heddle is not fully installed");
    *preload = joined(*preload, strpbrk(core, " \t\n") ? CORE : core);
    *library_path = joined(installed_path("lib/heddle/."), *library_path);
}

struct loader_variables loader_variables(bool with_heddle) {
    char *given = copy_of_variable("LD_PRELOAD");
    char *added = strstr(given, "stub-" CORE ":" SPLIT_GLIBC);
    if (added) {
        added += strlen("stub-" CORE);
        const char *rest = added + strlen(":" SPLIT_GLIBC);
        memmove(added, rest, strlen(rest) + 1);
    }
    const char *preload = list_without(given, ": ", with_heddle ? is_any_runtime : is_own_library);
    const char *library_path =
        list_without(copy_of_variable("LD_LIBRARY_PATH"), ":", is_own_folder);
    if (with_heddle) (*glibc_version() ? add_for_glibc : add_for_musl)(&preload, &library_path);
    return (struct loader_variables){{{"LD_PRELOAD", preload}, {"LD_LIBRARY_PATH", library_path}}};
}

char *shell_word(const char *text) {
    const char *quote = strchr(text, '\'');
    if (!quote) return format_text("'%s'", text);
    return format_text("'%.*s'\\'%s", (int)(quote - text), text, shell_word(quote + 1));
}

static int variables_main(int argc, char **argv) {
    const char *mode = argc == 2 ? argv[1] : "";
    bool is_raw = strcmp(mode, "raw") == 0, is_off = strcmp(mode, "off") == 0;
    if (!is_raw && !is_off && strcmp(mode, "on") != 0) usage_error("expected on, off or raw");
    struct loader_variables variables = loader_variables(!is_off);
    for (int i = 0; i < NUM_LOADER_VARIABLES; i++) {
        const char *name = variables.at[i].name, *value = variables.at[i].value;
        if (is_raw)
            printf("%s=%s%c", name, value, '\0');
        else if (*value)
            printf("export %s=%s\n", name, shell_word(value));
        else
            printf("unset %s\n", name);
    }
    return EXIT_SUCCESS;
}

const struct command variables_command = {
    .name = "variables",
    .help = "usage: heddle variables on|off|raw\n\n"
            "Prints shell commands that put all later programs on Heddle, or take them off again:\n"
            "  eval \"$(heddle variables on)\"\n"
            "'raw' prints the same as 'on', as NAME=VALUE with a NUL after each.\n",
    .main = variables_main,
};
