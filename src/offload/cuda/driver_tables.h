// The part of the CUDA driver interface that Heddle uses, as tables. driver_api.h declares it from
// them, and a test holds the same tables against the toolkit's cuda.h.
#pragma once

// X(symbol in libcuda.so.1, parameters...). Every call returns CUresult.
#define CUDA_CALLS(X)                                                                              \
    X(cuInit, unsigned flags)                                                                      \
    X(cuDriverGetVersion, int *version)                                                            \
    X(cuGetErrorName, CUresult error, const char **name)                                           \
    X(cuGetErrorString, CUresult error, const char **text)                                         \
    X(cuDeviceGetCount, int *count)                                                                \
    X(cuDeviceGet, CUdevice *device, int ordinal)                                                  \
    X(cuDeviceGetName, char *name, int capacity, CUdevice device)                                  \
    X(cuDeviceGetUuid_v2, CUuuid *uuid, CUdevice device)                                           \
    X(cuDeviceGetAttribute, int *value, CUdevice_attribute attribute, CUdevice device)             \
    X(cuDeviceTotalMem_v2, size_t *bytes, CUdevice device)                                         \
    X(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device)                               \
    X(cuDevicePrimaryCtxRelease_v2, CUdevice device)                                               \
    X(cuCtxGetCurrent, CUcontext *context)                                                         \
    X(cuCtxSetCurrent, CUcontext context)                                                          \
    X(cuCtxGetLimit, size_t *value, CUlimit limit)                                                 \
    X(cuCtxSetLimit, CUlimit limit, size_t value)                                                  \
    X(cuModuleLoadDataEx, CUmodule *module, const void *image, unsigned option_count,              \
      CUjit_option *options, void **values)                                                        \
    X(cuModuleUnload, CUmodule module)                                                             \
    X(cuModuleGetFunction, CUfunction *function, CUmodule module, const char *name)                \
    X(cuModuleGetGlobal_v2, CUdeviceptr *address, size_t *size, CUmodule module, const char *name) \
    X(cuFuncGetAttribute, int *value, CUfunction_attribute attribute, CUfunction function)         \
    X(cuFuncSetAttribute, CUfunction function, CUfunction_attribute attribute, int value)          \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, CUfunction function,               \
      int block_size, size_t shared_bytes)                                                         \
    X(cuLaunchKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,      \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,                 \
      CUstream stream, void **parameters, void **extra)                                            \
    X(cuMemAlloc_v2, CUdeviceptr *address, size_t size)                                            \
    X(cuMemAllocManaged, CUdeviceptr *address, size_t size, unsigned flags)                        \
    X(cuMemFree_v2, CUdeviceptr address)                                                           \
    X(cuMemHostAlloc, void **address, size_t size, unsigned flags)                                 \
    X(cuMemFreeHost, void *address)                                                                \
    X(cuMemHostRegister_v2, void *address, size_t size, unsigned flags)                            \
    X(cuMemHostUnregister, void *address)                                                          \
    X(cuPointerGetAttribute, void *value, CUpointer_attribute attribute, CUdeviceptr address)      \
    X(cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void *from, size_t size, CUstream stream)        \
    X(cuMemcpyDtoHAsync_v2, void *to, CUdeviceptr from, size_t size, CUstream stream)              \
    X(cuMemcpyDtoDAsync_v2, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)        \
    X(cuMemcpyPeerAsync, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,                   \
      CUcontext from_context, size_t size, CUstream stream)                                        \
    X(cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *copy, CUstream stream)                              \
    X(cuMemsetD8Async, CUdeviceptr to, unsigned char byte, size_t size, CUstream stream)           \
    X(cuStreamCreate, CUstream *stream, unsigned flags)                                            \
    X(cuStreamDestroy_v2, CUstream stream)                                                         \
    X(cuStreamSynchronize, CUstream stream)                                                        \
    X(cuStreamWaitEvent, CUstream stream, CUevent event, unsigned flags)                           \
    X(cuStreamAddCallback, CUstream stream, CUstreamCallback callback, void *data, unsigned flags) \
    X(cuEventCreate, CUevent *event, unsigned flags)                                               \
    X(cuEventDestroy_v2, CUevent event)                                                            \
    X(cuEventRecord, CUevent event, CUstream stream)                                               \
    X(cuEventElapsedTime, float *milliseconds, CUevent start, CUevent end)

// X(name, value), one table for each enumeration.
#define CUDA_RESULTS(X)                                                                            \
    X(CUDA_SUCCESS, 0)                                                                             \
    X(CUDA_ERROR_INVALID_VALUE, 1)                                                                 \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                 \
    X(CUDA_ERROR_NOT_INITIALIZED, 3)                                                               \
    X(CUDA_ERROR_DEINITIALIZED, 4)                                                                 \
    X(CUDA_ERROR_NO_DEVICE, 100)                                                                   \
    X(CUDA_ERROR_INVALID_DEVICE, 101)                                                              \
    X(CUDA_ERROR_INVALID_IMAGE, 200)                                                               \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                             \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                           \
    X(CUDA_ERROR_UNSUPPORTED_LIMIT, 215)                                                           \
    X(CUDA_ERROR_INVALID_PTX, 218)                                                                 \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                     \
    X(CUDA_ERROR_FILE_NOT_FOUND, 301)                                                              \
    X(CUDA_ERROR_INVALID_HANDLE, 400)                                                              \
    X(CUDA_ERROR_NOT_FOUND, 500)                                                                   \
    X(CUDA_ERROR_NOT_READY, 600)                                                                   \
    X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                             \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)                                                     \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                              \
    X(CUDA_ERROR_ASSERT, 710)                                                                      \
    X(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712)                                              \
    X(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713)                                                  \
    X(CUDA_ERROR_ILLEGAL_INSTRUCTION, 715)                                                         \
    X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                          \
    X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                               \
    X(CUDA_ERROR_NOT_PERMITTED, 800)                                                               \
    X(CUDA_ERROR_NOT_SUPPORTED, 801)

#define CUDA_DEVICE_ATTRIBUTES(X)                                                                  \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                                       \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)                                          \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                           \
    X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                                           \
    X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12)                                             \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                                          \
    X(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, 15)                                                         \
    X(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17)                                                 \
    X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18)                                                          \
    X(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 19)                                                 \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                                                        \
    X(CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 31)                                                  \
    X(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 40)                                                  \
    X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41)                                                  \
    X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                                    \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                                      \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                            \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                            \
    X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 88)                                              \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)

#define CUDA_FUNCTION_ATTRIBUTES(X)                                                                \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                                  \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                                      \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                                       \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                                               \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define CUDA_POINTER_ATTRIBUTES(X) X(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)

#define CUDA_LIMITS(X)                                                                             \
    X(CU_LIMIT_STACK_SIZE, 0) X(CU_LIMIT_PRINTF_FIFO_SIZE, 1) X(CU_LIMIT_MALLOC_HEAP_SIZE, 2)

#define CUDA_JIT_OPTIONS(X)                                                                        \
    X(CU_JIT_INFO_LOG_BUFFER, 3)                                                                   \
    X(CU_JIT_ERROR_LOG_BUFFER, 5) X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)

#define CUDA_MEMORY_TYPES(X) X(CU_MEMORYTYPE_HOST, 1) X(CU_MEMORYTYPE_DEVICE, 2)

#define CUDA_FLAGS(X)                                                                              \
    X(CU_STREAM_NON_BLOCKING, 1)                                                                   \
    X(CU_EVENT_DEFAULT, 0)                                                                         \
    X(CU_EVENT_DISABLE_TIMING, 2)                                                                  \
    X(CU_MEM_ATTACH_GLOBAL, 1)                                                                     \
    X(CU_MEMHOSTALLOC_PORTABLE, 1)                                                                 \
    X(CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                                \
    X(CU_MEMHOSTREGISTER_PORTABLE, 1)                                                              \
    X(CU_MEMHOSTREGISTER_DEVICEMAP, 2)

// X(type, field) of CUDA_MEMCPY2D, in order.
#define CUDA_MEMCPY2D_FIELDS(X)                                                                    \
    X(size_t, srcXInBytes)                                                                         \
    X(size_t, srcY)                                                                                \
    X(CUmemorytype, srcMemoryType)                                                                 \
    X(const void *, srcHost)                                                                       \
    X(CUdeviceptr, srcDevice)                                                                      \
    X(CUarray, srcArray)                                                                           \
    X(size_t, srcPitch)                                                                            \
    X(size_t, dstXInBytes)                                                                         \
    X(size_t, dstY)                                                                                \
    X(CUmemorytype, dstMemoryType)                                                                 \
    X(void *, dstHost)                                                                             \
    X(CUdeviceptr, dstDevice)                                                                      \
    X(CUarray, dstArray)                                                                           \
    X(size_t, dstPitch)                                                                            \
    X(size_t, WidthInBytes)                                                                        \
    X(size_t, Height)
