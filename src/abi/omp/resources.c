// Timing, pausing and the display of settings.
#include "abi/omp/routine.h"
#include "core/device/device.h"
#include "core/thread.h"
#include "os/clock.h"
#include "os/library.h"

ROUTINE("OMP_2.0", double, omp_get_wtime, void) {
    thread_for_query();
    return (double)clock_ns() / SECOND;
}

ROUTINE("OMP_2.0", double, omp_get_wtick, void) {
    thread_for_query();
    return (double)clock_tick_ns() / SECOND;
}

ROUTINE("OMP_5.1", void, omp_display_env, int verbose) {
    thread_for_query();
    settings_display(verbose);
}

// When the host's workers end, where otherwise they only sleep.
enum worker_end { ON_ANY_PAUSE, ON_HARD_PAUSE };

// The next construct resumes a device, so omp_pause_resume has nothing to do.
static bool pause_device(omp_pause_resource_t kind, int device, enum worker_end when) {
    if (kind != omp_pause_soft && kind != omp_pause_hard) return kind == omp_pause_resume;
    bool hard = kind == omp_pause_hard;
    if (device != PROVIDER_HOST) return device_provider()->pause(device, hard);
    struct thread *self = thread_current();
    if (!thread_pause(self, hard || when == ON_ANY_PAUSE)) return false;
    if (hard && when == ON_HARD_PAUSE) { // libomp starts afresh, from the environment as it now is.
        settings_reload();
        *icvs_modify(self) = icvs_initial();
    }
    return true;
}

static int pause_one(omp_pause_resource_t kind, int number, enum worker_end when) {
    int device = device_resolve(number, "omp_pause_resource");
    return device != NO_DEVICE && pause_device(kind, device, when) ? 0 : -1;
}

// To stop the tool is a hard pause, which only the routine for all devices accepts.
static int pause_all(omp_pause_resource_t kind, enum worker_end when) {
    bool stops_tool = kind == omp_pause_stop_tool;
    if (stops_tool) kind = omp_pause_hard;
    if (!pause_device(kind, PROVIDER_HOST, when)) return -1;
    int result = 0;
    for (int device = 0, count = device_count(); device < count; device++)
        if (!pause_device(kind, device, when)) result = -1;
    if (stops_tool) hooks_stop_tool();
    return result;
}

// libgomp's programs pause to be rid of their threads, as they must before a fork there. But these
// forms also serve code from clang or flang that is linked to Heddle itself, and that counts on
// keeping its threadprivate data.
static enum worker_end gnu_worker_end(omp_pause_resource_t kind) {
    bool keeps = kind == omp_pause_soft && os_loaded_code_names("__kmpc_fork_");
    return keeps ? ON_HARD_PAUSE : ON_ANY_PAUSE;
}

GNU_FORM("OMP_5.0", int, omp_pause_resource, omp_pause_resource_t kind, int device) {
    return pause_one(kind, device, gnu_worker_end(kind));
}

GNU_FORM("OMP_5.0", int, omp_pause_resource_all, omp_pause_resource_t kind) {
    return pause_all(kind, gnu_worker_end(kind));
}

LLVM_FORM(int, omp_pause_resource, omp_pause_resource_t kind, int device) {
    return pause_one(kind, device, ON_HARD_PAUSE);
}

LLVM_FORM(int, omp_pause_resource_all, omp_pause_resource_t kind) {
    return pause_all(kind, ON_HARD_PAUSE);
}

LLVM_ENTRY(int, __kmpc_pause_resource, omp_pause_resource_t kind) {
    return !pause_device(kind, PROVIDER_HOST, ON_HARD_PAUSE);
}
