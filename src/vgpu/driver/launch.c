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

// The parameters come one by one or, through `extra`, laid out in a buffer.
static bool copy_parameters(unsigned char *frame, const struct function *kernel, void **parameters,
                            void **extra) {
    if (parameters && extra) return false;
    const unsigned char *buffer = NULL;
    size_t size = 0;
    for (; extra && *extra; extra += 2) {
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
            size = *(size_t *)extra[1];
        else
            return false;
    }
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        const struct place *place = &kernel->parameters.at[i];
        if (!parameters && (!buffer || place->constant + place->size > size)) return false;
        memcpy(frame + place->constant, parameters ? parameters[i] : buffer + place->constant,
               place->size);
    }
    return true;
}

// The driver raises the stack's limit to what it knows that the kernel needs, and leaves it there.
static CUresult provide_for(CUcontext context, const struct needs *needs) {
    if (needs->stack_bytes > context->stack_limit)
        TRY(set_stack_limit(context, needs->stack_bytes));
    context->has_used_heap |= needs->uses_heap;
    context->has_printed |= needs->prints;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    if (!handle_is_current(function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
    CUcontext context = current_context();
    const struct function *kernel = function->kernel;
    TRY(provide_for(context, &function->needs));
    struct launch_work *launch =
        allocate_zeroed(1, sizeof *launch + kernel->parameter_bytes, "a launch");
    launch->work.run = run_launch;
    launch->module = function->module;
    launch->request =
        (struct launch_request){.kernel = kernel,
                                .needs = &function->needs,
                                .grid = {grid_x, grid_y, grid_z},
                                .team_shape = {block_x, block_y, block_z},
                                .dynamic_shared_bytes = shared_bytes,
                                .parameters = launch->parameters,
                                .seed = driver_settings.seed + (context->launches << 32),
                                .step_limit = driver_settings.step_limit,
                                .stack_limit = context->stack_limit,
                                .printf_limit = context->printf_limit,
                                .is_cancelled = &context->has_failed,
                                .shares_host_memory = driver_settings.is_unified};
    if (!shape_is_valid(function, &launch->request) ||
        !copy_parameters(launch->parameters, kernel, parameters, extra)) {
        free(launch);
        return CUDA_ERROR_INVALID_VALUE;
    }
    function->module->users++;
    context->launches++;
    stream_submit(stream, &launch->work);
    return CUDA_SUCCESS;
}
