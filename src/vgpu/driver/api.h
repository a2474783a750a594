// What the virtual GPU offers of the CUDA driver interface: all that the offload library calls, and
// the calls below, which programs that use the driver themselves commonly make.
#pragma once

#include "offload/cuda/driver_api.h"

typedef void (*CUhostFn)(void *data);

#define VGPU_MORE_CALLS(X)                                                                         \
    X(cuCtxGetDevice, CUdevice *device)                                                            \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuModuleLoadData, CUmodule *module, const void *image)                                       \
    X(cuMemGetInfo_v2, size_t *available, size_t *total)                                           \
    X(cuMemAllocHost_v2, void **address, size_t size)                                              \
    X(cuMemcpyHtoD_v2, CUdeviceptr to, const void *from, size_t size)                              \
    X(cuMemcpyDtoH_v2, void *to, CUdeviceptr from, size_t size)                                    \
    X(cuMemcpyDtoD_v2, CUdeviceptr to, CUdeviceptr from, size_t size)                              \
    X(cuMemsetD8_v2, CUdeviceptr to, unsigned char byte, size_t size)                              \
    X(cuStreamQuery, CUstream stream)                                                              \
    X(cuLaunchHostFunc, CUstream stream, CUhostFn function, void *data)                            \
    X(cuEventQuery, CUevent event)                                                                 \
    X(cuEventSynchronize, CUevent event)

VGPU_MORE_CALLS(CUDA_PROTOTYPE)
