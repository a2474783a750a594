#include "offload/interop.h"

#include <stdlib.h>

#include "base/message.h"
#include "offload/device.h"

struct interop *interop_create(int number, bool targetsync) {
    struct device *device = device_ready(number);
    gpu_stream stream = NULL;
    if (targetsync && !gpu_stream_create(&device->gpu, &stream)) {
        warn_user("cannot create an interop object on device %d: %s", number, gpu_error());
        return NULL;
    }
    struct interop *interop = allocate_zeroed(1, sizeof *interop, "an interop object");
    gpu_describe_interop(&device->gpu, stream, interop);
    interop->device_number = number;
    add_relaxed(&device->leases, 1);
    return interop;
}

// In the child of a fork there are no devices, and nothing to wait for.
static const struct gpu *gpu_with_stream(const struct interop *interop) {
    bool has_stream = interop->targetsync && interop->device_number < devices_count();
    return has_stream ? &device_at(interop->device_number)->gpu : NULL;
}

void interop_wait(struct interop *interop) {
    const struct gpu *gpu = gpu_with_stream(interop);
    if (gpu && !gpu_stream_wait(gpu, interop->targetsync) && !gpu_driver_has_exited())
        fatal("the work of an interop object failed on device %d: %s", interop->device_number,
              gpu_error());
}

void interop_destroy(struct interop *interop) {
    interop_wait(interop);
    const struct gpu *gpu = gpu_with_stream(interop);
    if (gpu && !gpu_stream_destroy(gpu, interop->targetsync) && !gpu_driver_has_exited())
        warn_user("cannot destroy an interop object's stream: %s", gpu_error());
    sub_relaxed(&device_at(interop->device_number)->leases, 1);
    free(interop);
}

// The construct's task is run at once, which `nowait` allows.
static void wait_for_dependences(const struct source_location *location, int32_t gtid,
                                 int32_t count, void *dependences) {
    if (count > 0) __kmpc_omp_wait_deps(location, gtid, count, dependences, 0, NULL);
}

// clang passes the type `target` for init(target, targetsync: ...), so every object gets a stream.
EXPORTED void __tgt_interop_init(const struct source_location *location, int32_t gtid,
                                 struct interop **variable, UNUSED int32_t type,
                                 int32_t device_number, int32_t count, void *dependences,
                                 UNUSED int32_t nowait) {
    wait_for_dependences(location, gtid, count, dependences);
    const struct device *device =
        device_select(device_number, &(struct origin){.location = location});
    *variable = device ? interop_create(device->number, true) : NULL;
}

EXPORTED void __tgt_interop_use(const struct source_location *location, int32_t gtid,
                                struct interop **variable, UNUSED int32_t device_number,
                                int32_t count, void *dependences, UNUSED int32_t nowait) {
    wait_for_dependences(location, gtid, count, dependences);
    if (*variable) interop_wait(*variable);
}

EXPORTED void __tgt_interop_destroy(const struct source_location *location, int32_t gtid,
                                    struct interop **variable, UNUSED int32_t device_number,
                                    int32_t count, void *dependences, UNUSED int32_t nowait) {
    wait_for_dependences(location, gtid, count, dependences);
    if (*variable) interop_destroy(*variable);
    *variable = NULL;
}
