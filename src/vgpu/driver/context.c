// The state of the driver as a whole: initialization, contexts and handles.
#include <search.h>

#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { DEFAULT_STACK_LIMIT = 1024, DEFAULT_HEAP_BYTES = 8 << 20 };

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

static struct CUctx_st contexts[MAX_DEVICES];
static void *handles;
static _Atomic bool is_initialized; // Set by cuInit; cleared for good in a forked child.
static _Thread_local CUcontext current;
static _Thread_local bool is_driver_thread;

void become_driver_thread(void) { is_driver_thread = true; }
CUcontext current_context(void) { return current; }

static void forget_driver(void) { store_relaxed(&is_initialized, false); }

static void initialize(void) {
    driver_settings_read();
    for (int ordinal = 0; ordinal < MAX_DEVICES; ordinal++) {
        contexts[ordinal].memory = (struct device_memory){.ordinal = ordinal,
                                                          .capacity = device_memory_bytes(),
                                                          .heap_capacity = DEFAULT_HEAP_BYTES};
        contexts[ordinal].stack_limit = DEFAULT_STACK_LIMIT;
    }
    pthread_atfork(NULL, NULL, forget_driver);
    store_release(&is_initialized, driver_settings.devices > 0);
}

CUresult cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    pthread_once(&once, initialize);
    if (!driver_settings.devices) return CUDA_ERROR_NO_DEVICE;
    return load_acquire(&is_initialized) ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult enter_driver(enum need need) {
    if (!load_acquire(&is_initialized)) return CUDA_ERROR_NOT_INITIALIZED;
    if (is_driver_thread) return CUDA_ERROR_NOT_PERMITTED;
    pthread_mutex_lock(&driver_lock);
    CUresult status = CUDA_SUCCESS;
    if (need == NEED_CONTEXT)
        status = context_is_valid(current) ? current->failure : CUDA_ERROR_INVALID_CONTEXT;
    if (status) pthread_mutex_unlock(&driver_lock);
    return status;
}

void leave_driver(const CUresult *status) {
    if (!*status) pthread_mutex_unlock(&driver_lock);
}

bool context_is_valid(CUcontext context) {
    for (unsigned ordinal = 0; ordinal < MAX_DEVICES; ordinal++)
        if (context == &contexts[ordinal]) return context->retains > 0;
    return false;
}

void context_set_failure(CUcontext context, CUresult failure) {
    context->failure = failure;
    store_relaxed(&context->has_failed, failure != CUDA_SUCCESS);
}

static int compare_addresses(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void handle_open(struct handle *handle, enum handle_kind kind) {
    *handle = (struct handle){kind, current};
    tsearch(handle, &handles, compare_addresses);
}

void handle_close(struct handle *handle) { tdelete(handle, &handles, compare_addresses); }

bool handle_is_open(const void *handle, enum handle_kind kind) {
    return tfind(handle, &handles, compare_addresses) &&
           ((const struct handle *)handle)->kind == kind;
}

bool handle_is_current(const void *handle, enum handle_kind kind) {
    return handle_is_open(handle, kind) && ((const struct handle *)handle)->context == current;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    ENTER(NEED_INIT);
    if (!device_is_valid(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!context) return CUDA_ERROR_INVALID_VALUE;
    *context = &contexts[device];
    contexts[device].retains++;
    return CUDA_SUCCESS;
}

// The last release clears a fault. Unlike on hardware, memory and modules remain.
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER(NEED_INIT);
    if (!device_is_valid(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!contexts[device].retains) return CUDA_ERROR_INVALID_CONTEXT;
    if (!--contexts[device].retains) {
        context_wait(&contexts[device]);
        context_set_failure(&contexts[device], CUDA_SUCCESS);
    }
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER(NEED_INIT);
    if (!context) return CUDA_ERROR_INVALID_VALUE;
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER(NEED_INIT);
    if (context && !context_is_valid(context)) return CUDA_ERROR_INVALID_CONTEXT;
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER(NEED_CONTEXT);
    if (!device) return CUDA_ERROR_INVALID_VALUE;
    *device = current->memory.ordinal;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    ENTER(NEED_CONTEXT);
    return context_wait(current);
}

// The stack limit is only kept: how much stack a kernel needs is known to ptxas alone.
CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER(NEED_CONTEXT);
    if (limit != CU_LIMIT_STACK_SIZE && limit != CU_LIMIT_MALLOC_HEAP_SIZE)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    if (limit == CU_LIMIT_STACK_SIZE && value > MAX_STACK_BYTES) return CUDA_ERROR_INVALID_VALUE;
    if (value > device_memory_bytes()) return CUDA_ERROR_OUT_OF_MEMORY;
    if (limit == CU_LIMIT_STACK_SIZE)
        current->stack_limit = value;
    else
        store_relaxed(&current->memory.heap_capacity, value);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER(NEED_CONTEXT);
    if (!value) return CUDA_ERROR_INVALID_VALUE;
    if (limit == CU_LIMIT_STACK_SIZE)
        *value = current->stack_limit;
    else if (limit == CU_LIMIT_MALLOC_HEAP_SIZE)
        *value = load_relaxed(&current->memory.heap_capacity);
    else
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    return CUDA_SUCCESS;
}
