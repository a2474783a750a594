#include "abi/gomp/libgomp.h"

#include <stdarg.h>
#include <stdio.h>

#include "abi/export.h"
#include "base/message.h"
#include "config/settings.h"
#include "os/library.h"

static _Atomic(void *) library; // Threads that race to load it all get the same.

bool libgomp_is_loaded(void) { return load_acquire(&library); }

bool libgomp_load(const void *user) {
    // With these, libgomp would bind the thread that loads it, or print settings that are not in
    // use.
    static const char *const hidden[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                         "OMP_DISPLAY_", NULL};
    static const struct os_replaced libgomp = {"libgomp", "libgomp.so.1", "GOMP_parallel", hidden};
    if (libgomp_is_loaded()) return true;
    settings_load();
    void *loaded = os_library_open_replaced(&libgomp, user), *none = NULL;
    if (loaded) cas_acq_rel(&library, &none, loaded);
    return loaded;
}

void *libgomp_find(const char *name, _Atomic(void *) *known) {
    void *function = load_acquire(known);
    if (function || !libgomp_is_loaded()) return function;
    function = os_symbol(load_acquire(&library), name);
    store_release(known, function);
    return function;
}

void *libgomp_require(const char *name, _Atomic(void *) *known, const void *user) {
    if (!libgomp_load(user))
        fatal("%s: Heddle hands OpenACC to GCC's libgomp.so.1, which is not installed; on Debian "
              "its package is libgomp1",
              name);
    void *function = libgomp_find(name, known);
    if (!function)
        fatal("%s: the installed libgomp is older than the program's compiler, and lacks it", name);
    return function;
}

// A plugin of libgomp needs "libgomp.so.1", which is Heddle, so its calls come here.

#define PLUGIN_CALL(name, version)                                                                 \
    FORWARD_TO_LIBGOMP(GOMP_PLUGIN_##name)                                                         \
    EXPORT_AS(forward_GOMP_PLUGIN_##name, "GOMP_PLUGIN_" #name "@@GOMP_PLUGIN_" version)

PLUGIN_CALL(acc_thread, "1.0");
PLUGIN_CALL(async_unmap_vars, "1.0");
PLUGIN_CALL(malloc, "1.0");
PLUGIN_CALL(malloc_cleared, "1.0");
PLUGIN_CALL(realloc, "1.0");
PLUGIN_CALL(target_task_completion, "1.1");
PLUGIN_CALL(acc_default_dim, "1.2");
PLUGIN_CALL(goacc_profiling_dispatch, "1.3");
PLUGIN_CALL(goacc_thread, "1.3");
PLUGIN_CALL(target_rev, "1.4");

// The longest message holds a log of the driver's compiler.
enum { MESSAGE_SIZE = 16384 };

#define FORMAT(text, format)                                                                       \
    char text[MESSAGE_SIZE];                                                                       \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, sizeof text, format, arguments);                                               \
    va_end(arguments)

static void plugin_debug(int kind, const char *format, ...) {
    FORMAT(text, format);
    LIBGOMP(GOMP_PLUGIN_debug, plugin_debug)(kind, "%s", text);
}

static void plugin_error(const char *format, ...) {
    FORMAT(text, format);
    LIBGOMP(GOMP_PLUGIN_error, plugin_error)("%s", text);
}

static void plugin_fatal(const char *format, ...) {
    FORMAT(text, format);
    LIBGOMP(GOMP_PLUGIN_fatal, plugin_fatal)("%s", text);
}

EXPORT_AS(plugin_debug, "GOMP_PLUGIN_debug@@GOMP_PLUGIN_1.0");
EXPORT_AS(plugin_error, "GOMP_PLUGIN_error@@GOMP_PLUGIN_1.0");
EXPORT_AS(plugin_fatal, "GOMP_PLUGIN_fatal@@GOMP_PLUGIN_1.0");
