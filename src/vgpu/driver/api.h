// What the virtual GPU offers of the CUDA driver interface: all that the offload library calls, and
// the calls below, which programs that use the driver themselves commonly make.
#pragma once

#include "offload/cuda/driver_api.h"

typedef void (*CUhostFn)(void *data);
typedef size_t (*CUoccupancyB2DSize)(int block_size);
typedef struct CUlinkState_st *CUlinkState;
typedef enum { CU_JIT_INPUT_PTX = 1 } CUjitInputType;

// The keys of cuLaunchKernel's last argument, each of which is followed by a pointer.
enum { CU_LAUNCH_PARAM_END, CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE };

#define VGPU_MORE_CALLS(X)                                                                         \
    X(cuCtxCreate_v2, CUcontext *context, unsigned flags, CUdevice device)                         \
    X(cuCtxDestroy_v2, CUcontext context)                                                          \
    X(cuCtxPushCurrent_v2, CUcontext context)                                                      \
    X(cuCtxPopCurrent_v2, CUcontext *context)                                                      \
    X(cuCtxGetDevice, CUdevice *device)                                                            \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuLinkCreate_v2, unsigned option_count, CUjit_option *options, void **values,                \
      CUlinkState *link)                                                                           \
    X(cuLinkAddData_v2, CUlinkState link, CUjitInputType type, void *data, size_t size,            \
      const char *name, unsigned option_count, CUjit_option *options, void **values)               \
    X(cuLinkComplete, CUlinkState link, void **image, size_t *size)                                \
    X(cuLinkDestroy, CUlinkState link)                                                             \
    X(cuLinkCreate, unsigned option_count, CUjit_option *options, void **values,                   \
      CUlinkState *link)                                                                           \
    X(cuLinkAddData, CUlinkState link, CUjitInputType type, void *data, size_t size,               \
      const char *name, unsigned option_count, CUjit_option *options, void **values)               \
    X(cuModuleLoad, CUmodule *module, const char *path)                                            \
    X(cuOccupancyMaxPotentialBlockSize, int *blocks, int *block_size, CUfunction function,         \
      CUoccupancyB2DSize shared_for, size_t shared_bytes, int limit)                               \
    X(cuMemGetAddressRange_v2, CUdeviceptr *base, size_t *size, CUdeviceptr address)               \
    X(cuMemHostGetDevicePointer_v2, CUdeviceptr *address, void *host, unsigned flags)              \
    X(cuMemcpy, CUdeviceptr to, CUdeviceptr from, size_t size)                                     \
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
