// The benchmark's kernels. Each exists twice, in OpenMP and in CUDA C, and works on the same data.
#pragma once

enum { TILE = 16, ROW = 1024, BINS = 256, SAMPLES_PER_TEAM = 1 << 14, TEAM = 256 };
#define SCALAR 3.0

// Three arrays of `length` numbers, which some kernels see as square matrices or as rows.
struct data {
    double *a, *b, *c;
    int length; // A multiple of SAMPLES_PER_TEAM.
    int side;   // Of the stencil's grid: the square root of `length`.
    int order;  // Of the matrices that are multiplied: a multiple of TILE, at most `side`.
};

// X(name, what it computes)
#define KERNELS(X)                                                                                 \
    X(empty, "nothing")                                                                            \
    X(copy, "c = a")                                                                               \
    X(scale, "c = s a")                                                                            \
    X(add, "c = a + b")                                                                            \
    X(triad, "c = a + s b")                                                                        \
    X(dot, "the sum of a b")                                                                       \
    X(generic, "c = each row of a, times a function of its sum")                                   \
    X(matrix_product, "c = a b, in tiles")                                                         \
    X(stencil, "c = the mean of a's four neighbours")                                              \
    X(histogram, "c += how often each value is in a")

// Each returns once the device has finished: dot with its result, the others with zero.
#define DECLARE_KERNEL(name, description)                                                          \
    double openmp_##name(struct data data);                                                        \
    double cuda_##name(struct data data);
KERNELS(DECLARE_KERNEL)

// Loads the CUDA kernels. The arrays must be mapped already.
void cuda_start(struct data data, char *device_name, int size);
