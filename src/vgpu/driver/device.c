// What the driver says about itself, its devices and its errors.
#include <stdio.h>

#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { DRIVER_VERSION = 13000, CLOCK_KILOHERTZ = 1000000 };

CUresult cuDriverGetVersion(int *version) {
    if (!version) return CUDA_ERROR_INVALID_VALUE;
    *version = DRIVER_VERSION;
    return CUDA_SUCCESS;
}

#define NAME_CASE(result, value)                                                                   \
    case result: *name = #result; return CUDA_SUCCESS;

CUresult cuGetErrorName(CUresult error, const char **name) {
    if (!name) return CUDA_ERROR_INVALID_VALUE;
    *name = NULL;
    switch (error) { CUDA_RESULTS(NAME_CASE) }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    TRY(cuGetErrorName(error, text));
    switch (error) {
    case CUDA_SUCCESS: *text = "no error"; break;
    case CUDA_ERROR_INVALID_VALUE: *text = "invalid argument"; break;
    case CUDA_ERROR_OUT_OF_MEMORY: *text = "out of memory"; break;
    case CUDA_ERROR_NOT_INITIALIZED: *text = "the driver is not initialized in this process"; break;
    case CUDA_ERROR_DEINITIALIZED: *text = "the driver is shutting down"; break;
    case CUDA_ERROR_NO_DEVICE: *text = "the virtual GPU has no devices"; break;
    case CUDA_ERROR_NO_BINARY_FOR_GPU: *text = "the virtual GPU runs only PTX"; break;
    case CUDA_ERROR_INVALID_PTX: *text = "the PTX was refused"; break;
    case CUDA_ERROR_ILLEGAL_ADDRESS: *text = "a kernel used an illegal address"; break;
    case CUDA_ERROR_MISALIGNED_ADDRESS: *text = "a kernel used a misaligned address"; break;
    case CUDA_ERROR_ILLEGAL_INSTRUCTION: *text = "a kernel misused an instruction"; break;
    case CUDA_ERROR_LAUNCH_TIMEOUT: *text = "a kernel did not end"; break;
    case CUDA_ERROR_LAUNCH_FAILED: *text = "a kernel trapped"; break;
    case CUDA_ERROR_ASSERT: *text = "an assertion failed in a kernel"; break;
    default: break; // The name says it.
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(NEED_INIT);
    if (!count) return CUDA_ERROR_INVALID_VALUE;
    *count = (int)driver_settings.devices;
    return CUDA_SUCCESS;
}

static CUresult check_query(const void *answer, CUdevice device) {
    ENTER(NEED_INIT);
    if (!device_is_valid(device)) return CUDA_ERROR_INVALID_DEVICE;
    return answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    TRY(check_query(device, ordinal));
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
    TRY(check_query(capacity > 0 ? name : NULL, device));
    snprintf(name, capacity, "Heddle virtual GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    TRY(check_query(uuid, device));
    *uuid = (CUuuid){"heddle-vgpu"};
    uuid->bytes[sizeof uuid->bytes - 1] = (char)device;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device) {
    TRY(check_query(bytes, device));
    *bytes = device_memory_bytes();
    return CUDA_SUCCESS;
}

// -1 for an attribute that the virtual GPU does not have.
static int attribute_value(CUdevice_attribute attribute) {
    const struct model *model = &driver_settings.model;
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return MAX_TEAM_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return DEFAULT_TEAM_SHARED;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return (int)max_team_shared(model);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return WARP_SIZE;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return (int)model->multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return (int)model->threads;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return (int)model->architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return (int)model->architecture % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return (int)driver_settings.is_unified;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return REGISTERS_PER_MULTIPROCESSOR;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return CLOCK_KILOHERTZ;
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return 0;
    default: return -1;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    TRY(check_query(attribute_value(attribute) < 0 ? NULL : value, device));
    *value = attribute_value(attribute);
    return CUDA_SUCCESS;
}
