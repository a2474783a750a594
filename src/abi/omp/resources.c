// Timing, pausing and the display of settings.
#include "abi/omp/routine.h"
#include "core/device/device.h"
#include "core/thread.h"
#include "os/clock.h"

ROUTINE("OMP_2.0", double, omp_get_wtime, void) { return (double)clock_ns() / SECOND; }

ROUTINE("OMP_2.0", double, omp_get_wtick, void) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return (double)tick.tv_sec + (double)tick.tv_nsec / SECOND;
}

ROUTINE("OMP_5.1", void, omp_display_env, int verbose) {
    settings_load();
    settings_display(verbose);
}

// The next construct resumes a device, so omp_pause_resume has nothing to do.
static bool pause_device(omp_pause_resource_t kind, int device) {
    if (kind != omp_pause_soft && kind != omp_pause_hard) return kind == omp_pause_resume;
    bool hard = kind == omp_pause_hard;
    return device == PROVIDER_HOST ? thread_pause(thread_current(), hard)
                                   : device_provider()->pause(device, hard);
}

ROUTINE("OMP_5.0", int, omp_pause_resource, omp_pause_resource_t kind, int number) {
    int device = device_resolve(number, "omp_pause_resource");
    return device != NO_DEVICE && pause_device(kind, device) ? 0 : -1;
}

ROUTINE("OMP_5.0", int, omp_pause_resource_all, omp_pause_resource_t kind) {
    if (!pause_device(kind, PROVIDER_HOST)) return -1;
    int result = 0;
    for (int device = 0, count = device_count(); device < count; device++)
        if (!pause_device(kind, device)) result = -1;
    return result;
}

LLVM_ENTRY(int, __kmpc_pause_resource, omp_pause_resource_t kind) {
    return !pause_device(kind, PROVIDER_HOST);
}
