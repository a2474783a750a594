// Declarations of the CUDA driver interface, so that Heddle builds without the toolkit. The offload
// library finds these functions with dlsym, and the virtual GPU defines them.
#pragma once

#include <stddef.h>

#include "offload/cuda/driver_tables.h"

#define CUDA_ENUMERATOR(name, value) name = (value),
typedef enum { CUDA_RESULTS(CUDA_ENUMERATOR) } CUresult;
typedef enum { CUDA_DEVICE_ATTRIBUTES(CUDA_ENUMERATOR) } CUdevice_attribute;
typedef enum { CUDA_FUNCTION_ATTRIBUTES(CUDA_ENUMERATOR) } CUfunction_attribute;
typedef enum { CUDA_POINTER_ATTRIBUTES(CUDA_ENUMERATOR) } CUpointer_attribute;
typedef enum { CUDA_LIMITS(CUDA_ENUMERATOR) } CUlimit;
typedef enum { CUDA_JIT_OPTIONS(CUDA_ENUMERATOR) } CUjit_option;
typedef enum { CUDA_MEMORY_TYPES(CUDA_ENUMERATOR) } CUmemorytype;
enum { CUDA_FLAGS(CUDA_ENUMERATOR) };

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUarray_st *CUarray;

typedef struct {
    char bytes[16];
} CUuuid;

#define CUDA_FIELD(type, field) type field;
typedef struct {
    CUDA_MEMCPY2D_FIELDS(CUDA_FIELD)
} CUDA_MEMCPY2D;

// Runs on a thread of the driver, also after a fault, and must not call the driver.
typedef void (*CUstreamCallback)(CUstream stream, CUresult status, void *data);

#define CUDA_PROTOTYPE(name, ...) __attribute__((visibility("default"))) CUresult name(__VA_ARGS__);
CUDA_CALLS(CUDA_PROTOTYPE)
