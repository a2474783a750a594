// Finds the CUDA driver and its devices, and turns its results into messages.
#include "offload/cuda/driver.h"
#include "base/cancellation.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "offload/cpus.h"

enum { OLDEST_DRIVER = 12000 }; // CUDA 12.0, the first to read PTX 8.0.

struct cuda_driver cuda;

static _Thread_local struct {
    char text[1536];
    CUresult result;
} failure;

const char *gpu_error(void) { return failure.text; }
bool gpu_driver_has_exited(void) { return failure.result == CUDA_ERROR_DEINITIALIZED; }

bool cuda_refuse(const char *format, ...) {
    char text[sizeof failure.text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(failure.text, text, sizeof text);
    return false;
}

static const char *advice_for(CUresult result) {
    switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        return "; a kernel used memory that is not mapped, or needs a larger HEDDLE_GPU_STACK_SIZE";
    case CUDA_ERROR_DEINITIALIZED:
        return "; an exit handler or destructor can use the GPU only if the program had used it "
               "before registering that handler";
    default: return "";
    }
}

bool cuda_failed(const char *call, CUresult result) {
    const char *name, *text;
    failure.result = result;
    if (cuda.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        cuda.cuGetErrorString(result, &text) != CUDA_SUCCESS)
        return cuda_refuse("%s: error %d", call, (int)result);
    return cuda_refuse("%s: %s (%s)%s", call, text, name, advice_for(result));
}

CUcontext cuda_enter(const struct gpu *gpu) {
    CUcontext current = NULL;
    if (CALL(cuCtxGetCurrent, &current) && current == gpu->context) return NULL;
    // Going on could do the work on another device. A driver that has exited does no work at all.
    if (!CALL(cuCtxSetCurrent, gpu->context) && !gpu_driver_has_exited())
        fatal("cannot use %s: %s", gpu->model, gpu_error());
    return current;
}

// Each thread that comes before the first gpu_count finds the driver for itself.
static _Thread_local struct cuda_driver *found;

void gpu_find_driver(void) {
#define CUDA_SYMBOL(name, ...) {#name, offsetof(struct cuda_driver, name)},
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {CUDA_CALLS(CUDA_SYMBOL)};
    static _Thread_local struct cuda_driver calls;

    HOLD_CANCELLATION();
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        cuda_refuse("no NVIDIA driver was found (%s)", dlerror());
        return;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            cuda_refuse("the NVIDIA driver is too old: it lacks %s", symbols[i].name);
            return;
        }
        memcpy((char *)&calls + symbols[i].offset, &function, sizeof function);
    }
    found = &calls;
}

int gpu_count(void) {
    if (!found) return 0;
    cuda = *found;
    int version, count;
    if (!CALL(cuDriverGetVersion, &version)) return 0;
    if (version < OLDEST_DRIVER)
        return cuda_refuse("the NVIDIA driver is for CUDA %d.%d, and 12.0 or later is needed",
                           version / 1000, version % 1000 / 10);
    WITH_ALL_CPUS();
    if (!CALL(cuInit, 0) || !CALL(cuDeviceGetCount, &count)) return 0;
    if (count == 0) cuda_refuse("the NVIDIA driver has no device");
    return count;
}

// As nvidia-smi prints it.
static void format_uid(char *text, const CUuuid *uuid) {
    text = stpcpy(text, "GPU");
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) *text++ = '-';
        text += sprintf(text, "%02x", (unsigned char)uuid->bytes[i]);
    }
}

bool gpu_describe(struct gpu *gpu, int index) {
    CUuuid uuid;
    if (!CALL(cuDeviceGet, &gpu->handle, index) ||
        !CALL(cuDeviceGetName, gpu->model, sizeof gpu->model, gpu->handle) ||
        !CALL(cuDeviceGetUuid_v2, &uuid, gpu->handle) ||
        !CALL(cuDeviceTotalMem_v2, &gpu->memory_size, gpu->handle))
        return false;
    format_uid(gpu->uid, &uuid);
    gpu->is_virtual = strstr(gpu->model, "Heddle virtual GPU") != NULL;

    int major, minor;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &gpu->threads_per_multiprocessor},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &gpu->max_blocks},
        {CU_DEVICE_ATTRIBUTE_MAX_PITCH, &gpu->max_pitch},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &gpu->shared_size},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &gpu->max_shared_size},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &gpu->reaches_host_memory},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (!CALL(cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, gpu->handle))
            return false;
    gpu->architecture = 10 * major + minor;
    return true;
}

// The primary context is the one that the CUDA runtime uses, so device addresses are good for
// libraries such as cuBLAS too.
bool gpu_start(struct gpu *gpu) {
    WITH_ALL_CPUS();
    return CALL(cuDevicePrimaryCtxRetain, &gpu->context, gpu->handle);
}
bool gpu_stop(struct gpu *gpu) {
    return CALL(cuDevicePrimaryCtxRelease_v2, gpu->handle) || gpu_driver_has_exited();
}

static CUlimit cuda_limit(enum gpu_limit limit) {
    return limit == LIMIT_STACK ? CU_LIMIT_STACK_SIZE : CU_LIMIT_MALLOC_HEAP_SIZE;
}

bool gpu_get_limit(const struct gpu *gpu, enum gpu_limit limit, size_t *size) {
    IN_CONTEXT(gpu);
    return CALL(cuCtxGetLimit, size, cuda_limit(limit));
}

bool gpu_set_limit(const struct gpu *gpu, enum gpu_limit limit, size_t size) {
    IN_CONTEXT(gpu);
    return CALL(cuCtxSetLimit, cuda_limit(limit), size);
}

// The numbers and names are those of OpenMP's Additional Definitions.
void gpu_describe_interop(const struct gpu *gpu, gpu_stream stream, struct interop *interop) {
    *interop = (struct interop){
        .runtime_id = 1,
        .runtime_name = "cuda",
        .vendor_id = 11,
        .vendor_name = "nvidia",
        .device = gpu->handle,
        .device_type = "int",
        .context = gpu->context,
        .context_type = "CUcontext",
        .targetsync = stream,
        .targetsync_type = "cudaStream_t",
    };
}
