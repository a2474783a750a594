// Launches the CUDA kernels through the driver, which is the least that a launch can cost, and lets
// the same binary check itself on the virtual GPU.
#include "kernels.h"
#include "offload/cuda/driver_api.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// Both are nvcc's output. A driver older than the toolkit can load only the first, and the virtual
// GPU only the second.
extern const char cubin[], ptx[];
__asm__(".pushsection .rodata\n"
        ".balign 16\n"
        "cubin: .incbin \"cuda_kernels.cubin\"\n"
        "ptx: .incbin \"cuda_kernels.ptx\"\n"
        ".byte 0\n"
        ".popsection");

#define DECLARE_FUNCTION(name, description) CUfunction name;
static struct {
    KERNELS(DECLARE_FUNCTION)
} functions;

static void *driver;
static CUstream stream;
static double *a, *b, *c, *total; // On the device.
static int resident_blocks;

static void *driver_symbol(const char *name) {
    void *symbol = dlsym(driver, name);
    if (symbol) return symbol;
    fprintf(stderr, "gpu-bench: the driver lacks %s\n", name);
    exit(EXIT_FAILURE);
}

static void check(CUresult result, const char *name) {
    if (result == CUDA_SUCCESS) return;
    fprintf(stderr, "gpu-bench: %s failed with error %d\n", name, result);
    exit(EXIT_FAILURE);
}

#define TRY(function, ...)                                                                         \
    ({                                                                                             \
        static typeof(function) *call;                                                             \
        if (!call) call = (typeof(call))driver_symbol(#function);                                  \
        call(__VA_ARGS__);                                                                         \
    })
#define CALL(function, ...) check(TRY(function, __VA_ARGS__), #function)

void cuda_start(struct data data, char *device_name, int size) {
    int number = omp_get_default_device(), multiprocessors;
    CUdevice device;
    CUcontext context;
    CUmodule module;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    CALL(cuDeviceGet, &device, number);
    CALL(cuDeviceGetName, device_name, size, device);
    CALL(cuDeviceGetAttribute, &multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    CALL(cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuCtxSetCurrent, context);
    CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    if (TRY(cuModuleLoadDataEx, &module, ptx, 0, NULL, NULL) != CUDA_SUCCESS)
        CALL(cuModuleLoadDataEx, &module, cubin, 0, NULL, NULL);
#define FIND_FUNCTION(name, description) CALL(cuModuleGetFunction, &functions.name, module, #name);
    KERNELS(FIND_FUNCTION)
    CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident_blocks, functions.dot, TEAM, 0);
    resident_blocks *= multiprocessors;
    a = omp_get_mapped_ptr(data.a, number);
    b = omp_get_mapped_ptr(data.b, number);
    c = omp_get_mapped_ptr(data.c, number);
    total = omp_target_alloc(sizeof *total, number);
}

static void launch(CUfunction function, int columns, int rows, double *output, int n) {
    void *arguments[] = {&a, &b, &output, &n};
    CALL(cuLaunchKernel, function, columns, rows, 1, TEAM, 1, 1, 0, stream, arguments, NULL);
}

static double run(CUfunction function, int columns, int rows, int n) {
    launch(function, columns, rows, c, n);
    CALL(cuStreamSynchronize, stream);
    return 0;
}

double cuda_empty(struct data) {
    CALL(cuLaunchKernel, functions.empty, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
    CALL(cuStreamSynchronize, stream);
    return 0;
}

double cuda_copy(struct data data) {
    return run(functions.copy, data.length / TEAM, 1, data.length);
}
double cuda_scale(struct data data) {
    return run(functions.scale, data.length / TEAM, 1, data.length);
}
double cuda_add(struct data data) { return run(functions.add, data.length / TEAM, 1, data.length); }
double cuda_triad(struct data data) {
    return run(functions.triad, data.length / TEAM, 1, data.length);
}

double cuda_dot(struct data data) {
    double sum;
    CALL(cuMemsetD8Async, (CUdeviceptr)total, 0, sizeof sum, stream);
    launch(functions.dot, resident_blocks, 1, total, data.length);
    CALL(cuMemcpyDtoHAsync_v2, &sum, (CUdeviceptr)total, sizeof sum, stream);
    CALL(cuStreamSynchronize, stream);
    return sum;
}

double cuda_generic(struct data data) { return run(functions.generic, data.length / ROW, 1, 0); }

double cuda_matrix_product(struct data data) {
    int tiles = data.order / TILE;
    return run(functions.matrix_product, tiles * tiles, 1, data.order);
}

double cuda_stencil(struct data data) {
    return run(functions.stencil, (data.side + TEAM - 1) / TEAM, data.side - 2, data.side);
}

double cuda_histogram(struct data data) {
    return run(functions.histogram, data.length / SAMPLES_PER_TEAM, 1, 0);
}
