// Streams, markers and launches, in the CUDA back end.
#include "offload/cuda/driver.h"

// Non-blocking: it neither waits for the default stream of a program that also uses CUDA, nor
// holds that one up.
bool gpu_stream_create(const struct gpu *gpu, gpu_stream *stream) {
    IN_CONTEXT(gpu);
    return CALL(cuStreamCreate, stream, CU_STREAM_NON_BLOCKING);
}

bool gpu_stream_destroy(const struct gpu *gpu, gpu_stream stream) {
    IN_CONTEXT(gpu);
    return CALL(cuStreamDestroy_v2, stream);
}

bool gpu_stream_wait(const struct gpu *gpu, gpu_stream stream) {
    IN_CONTEXT(gpu);
    return CALL(cuStreamSynchronize, stream);
}

bool gpu_stream_follow(const struct gpu *gpu, gpu_stream stream, gpu_marker marker) {
    IN_CONTEXT(gpu);
    return CALL(cuStreamWaitEvent, stream, marker, 0);
}

static void deliver_notice(UNUSED CUstream stream, UNUSED CUresult status, void *data) {
    struct gpu_notice *notice = data;
    notice->call(notice);
}

// cuLaunchHostFunc would not do: its function is never called once a kernel has faulted. The fault
// is reported by the next gpu_stream_wait, since it stays with the context.
bool gpu_stream_notify(const struct gpu *gpu, gpu_stream stream, struct gpu_notice *notice) {
    IN_CONTEXT(gpu);
    return CALL(cuStreamAddCallback, stream, deliver_notice, notice, 0);
}

bool gpu_marker_create(const struct gpu *gpu, bool timed, gpu_marker *marker) {
    IN_CONTEXT(gpu);
    return CALL(cuEventCreate, marker, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
}

bool gpu_marker_destroy(const struct gpu *gpu, gpu_marker marker) {
    IN_CONTEXT(gpu);
    return CALL(cuEventDestroy_v2, marker) || gpu_driver_has_exited();
}

bool gpu_marker_record(const struct gpu *gpu, gpu_marker marker, gpu_stream stream) {
    IN_CONTEXT(gpu);
    return CALL(cuEventRecord, marker, stream);
}

bool gpu_marker_interval(const struct gpu *gpu, const gpu_marker markers[2],
                         uint64_t *nanoseconds) {
    IN_CONTEXT(gpu);
    float milliseconds;
    if (!CALL(cuEventElapsedTime, &milliseconds, markers[0], markers[1])) return false;
    *nanoseconds = (uint64_t)(milliseconds * 1e6);
    return true;
}

bool gpu_launch(const struct gpu *gpu, gpu_stream stream, const struct gpu_kernel *kernel,
                const struct gpu_grid *grid, void **parameters) {
    IN_CONTEXT(gpu);
    return CALL(cuLaunchKernel, kernel->function, grid->blocks[0], grid->blocks[1], grid->blocks[2],
                grid->threads[0], grid->threads[1], grid->threads[2], grid->dynamic_shared_size,
                stream, parameters, NULL);
}
