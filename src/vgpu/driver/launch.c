// Launching kernels.
#include "vgpu/machine/launch.h"

#include <stdio.h>
#include <stdlib.h>

#include "vgpu/driver/kernel.h"
#include "vgpu/hardware.h"

struct launch_work {
    struct work work;
    CUmodule module;
    struct launch_request request;
    unsigned char parameters[];
};

void report_fault(const char *report) {
    fprintf(stderr, "heddle: error: virtual GPU: %s\n", report);
}

static CUresult run_launch(struct work *work, CUresult status) {
    static const CUresult results[] = {
        [FAULT_NONE] = CUDA_SUCCESS,
        [FAULT_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
        [FAULT_ALIGNMENT] = CUDA_ERROR_MISALIGNED_ADDRESS,
        [FAULT_INSTRUCTION] = CUDA_ERROR_ILLEGAL_INSTRUCTION,
        [FAULT_TRAP] = CUDA_ERROR_LAUNCH_FAILED,
        [FAULT_ASSERTION] = CUDA_ERROR_ASSERT,
        [FAULT_HANG] = CUDA_ERROR_LAUNCH_TIMEOUT,
    };
    struct launch_work *launch = (struct launch_work *)work;
    if (!status) {
        pthread_mutex_unlock(&driver_lock);
        struct launch_result result = launch_run(&launch->request);
        if (result.fault) report_fault(result.report);
        free(result.report);
        status = results[result.fault];
        pthread_mutex_lock(&driver_lock);
    }
    module_release(launch->module);
    return status;
}

static bool shape_is_valid(CUfunction function, const struct launch_request *request) {
    static const uint32_t max_grid[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    static const uint32_t max_team[] = {MAX_TEAM_THREADS, MAX_TEAM_THREADS, 64};
    uint64_t threads = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t length = request->team_shape[axis];
        uint32_t required = function->kernel->required_threads[axis];
        if (!request->grid[axis] || request->grid[axis] > max_grid[axis] || !length ||
            length > max_team[axis] || (required && length != required))
            return false;
        threads *= length;
    }
    return threads <= function->max_threads &&
           request->dynamic_shared_bytes <= function->max_dynamic_shared;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    if (!handle_is_current(function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
    if (extra) return CUDA_ERROR_NOT_SUPPORTED;
    const struct function *kernel = function->kernel;
    struct launch_request request = {.kernel = kernel,
                                     .grid = {grid_x, grid_y, grid_z},
                                     .team_shape = {block_x, block_y, block_z},
                                     .dynamic_shared_bytes = shared_bytes,
                                     .seed =
                                         driver_settings.seed + (current_context()->launches << 32),
                                     .step_limit = driver_settings.step_limit,
                                     .is_cancelled = &current_context()->has_failed,
                                     .shares_host_memory = driver_settings.is_unified};
    if (!shape_is_valid(function, &request) || (kernel->parameters.count && !parameters))
        return CUDA_ERROR_INVALID_VALUE;

    struct launch_work *launch =
        allocate_zeroed(1, sizeof *launch + kernel->parameter_bytes, "a launch");
    *launch = (struct launch_work){{.run = run_launch}, function->module, request};
    launch->request.parameters = launch->parameters;
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const struct place *place = &kernel->parameters.at[i];
        memcpy(launch->parameters + place->constant, parameters[i], place->size);
    }
    function->module->users++;
    current_context()->launches++;
    stream_submit(stream, &launch->work);
    return CUDA_SUCCESS;
}
