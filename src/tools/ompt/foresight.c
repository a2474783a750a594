#include "tools/ompt/foresight.h"

#include <stdlib.h>
#include <string.h>

#include "abi/export.h"
#include "base/atomic.h"
#include "hooks/hooks.h"
#include "os/library.h"

// The first definition in the process, and the first after Heddle's own. The constructor writes
// them.
static start_function *first_start, *next_start;
static bool has_looked;
// Any thread that opens a library writes these.
static _Atomic(char *) later_tool;
static _Atomic bool calls_gomp, calls_kmp;

// That a library defines the name is what makes the linker export a program's own definition.
LLVM_ENTRY(ompt_start_tool_result_t *, ompt_start_tool, unsigned version, const char *runtime) {
    return next_start ? next_start(version, runtime) : NULL;
}

static start_function *unless_own(start_function *start) {
    return start == entry_ompt_start_tool ? NULL : start;
}

start_function *start_function_of(void *library) {
    return unless_own((start_function *)os_symbol(library, "ompt_start_tool"));
}

// The settings are not read this early, since the program may still change its environment.
static const char *listed_libraries(void) {
    const char *paths = getenv("OMP_TOOL_LIBRARIES"), *tool = getenv("OMP_TOOL");
    return paths && *paths && !(tool && strpbrk(tool, "iI")) ? paths : NULL; // As in "disabled".
}

// The search will ask this one first, and need not load it then.
static void load_first_listed_library(void) {
    static _Atomic bool has_tried; // Loading the tool leads back here.
    const char *paths = foreseen_start() ? NULL : listed_libraries();
    if (!paths || exchange_relaxed(&has_tried, true)) return;
    for (bool loaded = false; *paths && !loaded;) {
        size_t length = strcspn(paths, os_path_separator);
        char *path = calloc(1, length + 1);
        loaded = path && length && os_library_open(memcpy(path, paths, length));
        free(path);
        paths += length + (paths[length] != '\0');
    }
}

static void survey_code(void) {
    if (os_loaded_code_names("GOMP_")) store_relaxed(&calls_gomp, true);
    if (os_loaded_code_names("__kmpc_")) store_relaxed(&calls_kmp, true);
}

// Heddle is also loaded into processes without OpenMP code, which must not get the tool.
__attribute__((constructor)) static void look_ahead(void) {
    if (has_looked) return;
    has_looked = true;
    next_start = (start_function *)os_symbol_next("ompt_start_tool");
    first_start = (start_function *)os_symbol_first("ompt_start_tool");
    if (!foreseen_start() && !listed_libraries()) return;
    store_relaxed(&hooks_tool_waits, true);
    survey_code();
    if (load_relaxed(&calls_gomp) || load_relaxed(&calls_kmp)) load_first_listed_library();
}

// A library that needs libgomp, or one of the other runtimes, is about to be opened.
PRIVATE_ENTRY(void, heddle_expect_openmp, bool is_gomp) {
    store_relaxed(is_gomp ? &calls_gomp : &calls_kmp, true);
    load_first_listed_library();
}

// So is one that defines ompt_start_tool.
PRIVATE_ENTRY(void, heddle_expect_tool, const char *path) {
    const char *listed = listed_libraries(), *slash = strrchr(path, '/');
    if (listed && strstr(listed, slash ? slash + 1 : path)) return; // It is asked in its turn.
    char *copy = strdup(path), *none = NULL;
    if (!cas_acq_rel(&later_tool, &none, copy)) free(copy);
    store_relaxed(&hooks_tool_waits, true);
    survey_code();
}

start_function *foreseen_start(void) {
    look_ahead(); // An earlier constructor may use OpenMP.
    return unless_own(first_start) ? first_start : next_start;
}

const char *foreseen_library(void) { return load_acquire(&later_tool); }

bool foreseen_code_is_kmp_only(void) {
    return load_relaxed(&calls_kmp) && !load_relaxed(&calls_gomp);
}
