#include "tools/ompt/search.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "config/settings.h"
#include "os/library.h"
#include "tools/ompt/foresight.h"

enum { OPENMP_VERSION = 202111 };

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

// A library that is passed over stays loaded, since it may have registered exit handlers.
static ompt_start_tool_result_t *ask_library(const char *path, FILE *log) {
    void *library = os_library_open(path);
    if (!library) {
        note(log, "%s cannot be loaded: %s", path, log ? os_library_error() : "");
        return NULL;
    }
    return ask(start_function_of(library), path, log);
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
        tool = ask(foreseen_start(), "the program", log);
        if (!tool && foreseen_library()) tool = ask_library(foreseen_library(), log);
        if (!tool && settings.tool_libraries) tool = ask_libraries(settings.tool_libraries, log);
    }
    if (!tool) note(log, "%s", settings.tool ? "there is no tool" : "OMP_TOOL is disabled");
    if (log && log != stdout && log != stderr) fclose(log);
    return tool;
}
