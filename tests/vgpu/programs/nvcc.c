// Runs what nvcc made of kernels.cu, from the file that VGPU_TEST_PTX names.
#include <stdlib.h>

#include "../kernels.h"

static CUfunction kernel_named(const char *name) {
    use_device(0);
    char *text = read_text(getenv("VGPU_TEST_PTX"));
    CUfunction function;
    CHECK_OK(cuModuleGetFunction(&function, load_module(text), name));
    free(text);
    return function;
}

TEST(a_reduction_by_shuffles_gives_the_sum) {
    enum { VALUES = 4000 };
    CUfunction sum = kernel_named("sum");
    float *values;
    double *total;
    int count = VALUES / 4;
    CHECK_OK(cuMemAllocHost_v2((void **)&values, VALUES * sizeof *values));
    CHECK_OK(cuMemAllocHost_v2((void **)&total, sizeof *total));
    for (int i = 0; i < VALUES; i++) values[i] = (float)i;
    *total = 0;
    CHECK_OK(cuLaunchKernel(sum, 3, 1, 1, 128, 1, 1, 16, NULL, (void *[]){&values, &count, &total},
                            NULL));
    CHECK_OK(cuCtxSynchronize());
    CHECK_EQ(*total, VALUES * (VALUES - 1) / 2);
}

TEST(virtual_functions_are_called_on_objects_from_the_heap) {
    CUfunction count_corners = kernel_named("count_corners");
    int *total;
    CHECK_OK(cuMemAllocHost_v2((void **)&total, sizeof *total));
    *total = 0;
    CHECK_OK(cuLaunchKernel(count_corners, 2, 1, 1, 40, 1, 1, 0, NULL, (void *[]){&total}, NULL));
    CHECK_OK(cuCtxSynchronize());
    CHECK_EQ(*total, 20 * 3 * (1 + 10) + 2 * 20);
}
