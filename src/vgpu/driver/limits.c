// A context's limits on the stack, the heap and printf, and the device memory that they take.
#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { DEFAULT_STACK = 1024, DEFAULT_HEAP = 8 << 20, DEFAULT_PRINTF_BUFFER = 1 << 20 };

static CUresult resize(CUcontext context, uint64_t from, uint64_t to) {
    bool fits =
        to <= device_memory_bytes() && memory_set_aside(&context->memory, (int64_t)(to - from));
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult set_stack_limit(CUcontext context, size_t bytes) {
    uint64_t threads =
        (uint64_t)driver_settings.model.multiprocessors * driver_settings.model.threads;
    if (bytes > MAX_STACK_BYTES) return CUDA_ERROR_INVALID_VALUE;
    TRY(resize(context, context->stack_limit * threads, bytes * threads));
    context->stack_limit = bytes;
    return CUDA_SUCCESS;
}

static CUresult set_heap_limit(CUcontext context, size_t bytes) {
    if (context->has_used_heap) return CUDA_ERROR_INVALID_VALUE;
    TRY(resize(context, load_relaxed(&context->memory.heap_capacity), bytes));
    store_relaxed(&context->memory.heap_capacity, bytes);
    return CUDA_SUCCESS;
}

static CUresult set_printf_limit(CUcontext context, size_t bytes) {
    if (context->has_printed) return CUDA_ERROR_INVALID_VALUE;
    TRY(resize(context, context->printf_limit, bytes));
    context->printf_limit = bytes;
    return CUDA_SUCCESS;
}

void limits_start(CUcontext context) {
    set_stack_limit(context, DEFAULT_STACK);
    set_heap_limit(context, DEFAULT_HEAP);
    set_printf_limit(context, DEFAULT_PRINTF_BUFFER);
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER(NEED_CONTEXT);
    switch (limit) {
    case CU_LIMIT_STACK_SIZE: return set_stack_limit(current_context(), value);
    case CU_LIMIT_MALLOC_HEAP_SIZE: return set_heap_limit(current_context(), value);
    case CU_LIMIT_PRINTF_FIFO_SIZE: return set_printf_limit(current_context(), value);
    default: return CUDA_ERROR_UNSUPPORTED_LIMIT;
    }
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER(NEED_CONTEXT);
    if (!value) return CUDA_ERROR_INVALID_VALUE;
    CUcontext context = current_context();
    switch (limit) {
    case CU_LIMIT_STACK_SIZE: *value = context->stack_limit; break;
    case CU_LIMIT_MALLOC_HEAP_SIZE: *value = load_relaxed(&context->memory.heap_capacity); break;
    case CU_LIMIT_PRINTF_FIFO_SIZE: *value = context->printf_limit; break;
    default: return CUDA_ERROR_UNSUPPORTED_LIMIT;
    }
    return CUDA_SUCCESS;
}
