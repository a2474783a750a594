#include "tools/ompt/search.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/export.h"
#include "base/message.h"
#include "config/settings.h"
#include "hooks/hooks.h"
#include "os/library.h"

enum { OPENMP_VERSION = 202111 };

typedef __typeof__(ompt_start_tool) start_function;

// The first definition in the process, and the first after Heddle's own.
static start_function *first_start, *next_start;

// Looking a name up takes the loader's lock. That is safe here, but not when the runtime starts:
// a library's constructor may hold the lock while it waits for a thread that uses OpenMP.
static void find_definitions(void) {
    next_start = (start_function *)os_symbol_next("ompt_start_tool");
    first_start = (start_function *)os_symbol_first("ompt_start_tool");
}

// That a library defines the name is what makes the linker export a program's own definition.
LLVM_ENTRY(ompt_start_tool_result_t *, ompt_start_tool, unsigned version, const char *runtime) {
    return next_start ? next_start(version, runtime) : NULL;
}

static FILE *open_log(const char *destination) {
    if (!destination || !*destination || strcasecmp(destination, "disabled") == 0) return NULL;
    if (strcasecmp(destination, "stdout") == 0) return stdout;
    if (strcasecmp(destination, "stderr") == 0) return stderr;
    FILE *file = fopen(destination, "we");
    if (!file)
        warn_user("OMP_TOOL_VERBOSE_INIT: cannot write %s: %s", destination, strerror(errno));
    return file;
}

__attribute__((format(printf, 2, 3))) static void note(FILE *log, const char *format, ...) {
    if (!log) return;
    va_list arguments;
    va_start(arguments, format);
    fputs("heddle: tool search: ", log);
    vfprintf(log, format, arguments);
    fputc('\n', log);
    fflush(log);
    va_end(arguments);
}

static ompt_start_tool_result_t *ask(start_function *start, const char *where, FILE *log) {
    if (!start) {
        note(log, "%s has no ompt_start_tool", where);
        return NULL;
    }
    ompt_start_tool_result_t *tool = start(OPENMP_VERSION, "Heddle " HEDDLE_VERSION);
    note(log, "the tool in %s %s", where, tool ? "has started" : "declines");
    return tool;
}

static bool is_own(start_function *start) { return start == entry_ompt_start_tool; }

// The settings are not read yet, since the program may still change its environment.
__attribute__((constructor)) static void look_for_tool(void) {
    if (first_start) return; // An earlier constructor has started the runtime.
    find_definitions();
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (next_start || (first_start && !is_own(first_start)) || (libraries && *libraries))
        store_relaxed(&hooks_tool_waits, true);
}

// A library that is passed over stays loaded, since it may have registered exit handlers.
static ompt_start_tool_result_t *ask_library(const char *path, FILE *log) {
    void *library = os_library_open(path);
    if (!library) {
        note(log, "%s cannot be loaded: %s", path, log ? os_library_error() : "");
        return NULL;
    }
    start_function *start = (start_function *)os_symbol(library, "ompt_start_tool");
    return ask(is_own(start) ? NULL : start, path, log);
}

static ompt_start_tool_result_t *ask_libraries(const char *paths, FILE *log) {
    char *list = strdup(paths), *rest;
    if (!list) fatal("out of memory for OMP_TOOL_LIBRARIES");
    ompt_start_tool_result_t *tool = NULL;
    for (char *path = strtok_r(list, os_path_separator, &rest); path && !tool;
         path = strtok_r(NULL, os_path_separator, &rest))
        tool = ask_library(path, log);
    free(list);
    return tool;
}

ompt_start_tool_result_t *search_for_tool(void) {
    FILE *log = open_log(settings.tool_verbose_init);
    ompt_start_tool_result_t *tool = NULL;
    if (settings.tool) {
        if (!first_start) find_definitions(); // An earlier constructor uses OpenMP.
        tool = ask(is_own(first_start) ? next_start : first_start, "the program", log);
        if (!tool && settings.tool_libraries) tool = ask_libraries(settings.tool_libraries, log);
    }
    if (!tool) note(log, "%s", settings.tool ? "there is no tool" : "OMP_TOOL is disabled");
    if (log && log != stdout && log != stderr) fclose(log);
    return tool;
}
