// The state of the driver as a whole: initialization, contexts and handles.
#include <search.h>
#include <stdlib.h>

#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { MAX_PUSHED_CONTEXTS = 64 };

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

static struct CUctx_st contexts[MAX_DEVICES]; // The primary ones.
static VECTOR(CUcontext) created; // Those that are destroyed are not freed, as streams are not.
static void *handles;
static _Atomic CUresult refusal = CUDA_ERROR_NOT_INITIALIZED; // What every call returns, if not 0.
static _Thread_local CUcontext current, pushed[MAX_PUSHED_CONTEXTS];
static _Thread_local unsigned pushed_count;
static _Thread_local bool is_driver_thread;

void become_driver_thread(void) { is_driver_thread = true; }
CUcontext current_context(void) { return current; }

static void forget_driver(void) { store_relaxed(&refusal, CUDA_ERROR_NOT_INITIALIZED); }

// NVIDIA's driver ends in an exit handler, and so before those that were registered earlier.
static void end_driver(void) { store_relaxed(&refusal, CUDA_ERROR_DEINITIALIZED); }

static void start_context(CUcontext context, CUdevice device) {
    context->memory.ordinal = device;
    context->memory.capacity = device_memory_bytes();
    limits_start(context);
}

static void retain(CUcontext context) {
    if (!context->retains++ && sched_getaffinity(0, sizeof context->cpus, &context->cpus))
        CPU_ZERO(&context->cpus);
}

static void initialize(void) {
    driver_settings_read();
    if (!driver_settings.devices) return;
    for (int device = 0; device < MAX_DEVICES; device++) start_context(&contexts[device], device);
    pthread_atfork(NULL, NULL, forget_driver);
    atexit(end_driver);
    store_release(&refusal, CUDA_SUCCESS);
}

CUresult cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    pthread_once(&once, initialize);
    if (!driver_settings.devices) return CUDA_ERROR_NO_DEVICE;
    return load_acquire(&refusal);
}

CUresult enter_driver(enum need need) {
    TRY(load_acquire(&refusal));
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
    FOR_EACH (other, created) {
        if (*other == context) return context->retains > 0;
    }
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
    retain(*context);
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
        contexts[device].has_used_heap = contexts[device].has_printed = false;
    }
    return CUDA_SUCCESS;
}

static CUresult push(CUcontext context) {
    if (pushed_count == MAX_PUSHED_CONTEXTS) return CUDA_ERROR_OUT_OF_MEMORY;
    if (current) pushed[pushed_count++] = current;
    current = context;
    return CUDA_SUCCESS;
}

static void pop(void) { current = pushed_count ? pushed[--pushed_count] : NULL; }

// The flags say how the host waits, which is all the same here.
CUresult cuCtxCreate_v2(CUcontext *context, UNUSED unsigned flags, CUdevice device) {
    ENTER(NEED_INIT);
    if (!device_is_valid(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!context) return CUDA_ERROR_INVALID_VALUE;
    *context = NEW(struct CUctx_st);
    VECTOR_PUSH(created, *context);
    start_context(*context, device);
    retain(*context);
    return push(*context);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    ENTER(NEED_INIT);
    if (!context_is_valid(context) || context == &contexts[context->memory.ordinal])
        return CUDA_ERROR_INVALID_CONTEXT;
    context->retains = 0;
    context_wait(context);
    if (context == current) pop();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    ENTER(NEED_INIT);
    return context_is_valid(context) ? push(context) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    ENTER(NEED_INIT);
    if (!current) return CUDA_ERROR_INVALID_CONTEXT;
    if (context) *context = current;
    pop();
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
    if (context)
        current = context;
    else
        pop();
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
