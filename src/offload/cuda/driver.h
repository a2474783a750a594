// Calls into libcuda.so.1, for the files of the CUDA back end.
#pragma once

#include "base/message.h"
#include "offload/gpu.h"

// Filled by gpu_count.
#define CUDA_POINTER(name, ...) CUresult (*name)(__VA_ARGS__);
extern struct cuda_driver {
    CUDA_CALLS(CUDA_POINTER)
} cuda;

// Sets gpu_error(), which may be among the arguments. Returns false.
bool cuda_refuse(const char *format, ...) PRINTF_LIKE __attribute__((cold));
bool cuda_failed(const char *call, CUresult result) __attribute__((cold));

static inline bool cuda_check(const char *call, CUresult result) {
    return likely(result == CUDA_SUCCESS) || cuda_failed(call, result);
}

#define CALL(name, ...) cuda_check(#name, cuda.name(__VA_ARGS__))

// The driver keeps a current context for each thread. A thread that had none keeps ours, and one
// that had another, as a program that also uses CUDA may have, gets that one back.
CUcontext cuda_enter(const struct gpu *gpu);

static inline void cuda_leave(const CUcontext *displaced) {
    if (unlikely(*displaced)) CALL(cuCtxSetCurrent, *displaced);
}

// Makes the GPU's context current until the end of the block.
#define IN_CONTEXT(gpu)                                                                            \
    __attribute__((cleanup(cuda_leave), unused)) CUcontext displaced = cuda_enter(gpu)
