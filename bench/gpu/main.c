// Checks each kernel's two versions against the host, then times them in alternating rounds.
#include "expected.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 200 };
enum { OPENMP, CUDA, VERSIONS };
static const char *const version_names[VERSIONS] = {"OpenMP", "CUDA"};

struct kernel {
    const char *name, *description;
    double (*run[VERSIONS])(struct data), (*expected)(struct data);
};

#define DESCRIBE(name, description)                                                                \
    {#name, description, {openmp_##name, cuda_##name}, expected_##name},
static const struct kernel kernels[] = {KERNELS(DESCRIBE)};

static double *allocate(int length) {
    double *array = calloc(length, sizeof *array);
    if (array) return array;
    perror("gpu-bench");
    exit(EXIT_FAILURE);
}

static struct data make_data(int side, int order) {
    int length = side * side;
    double *a = allocate(length), *b = allocate(length), *c = allocate(length);
    for (int i = 0; i < length; i++) {
        a[i] = (i * 2654435761U >> 16) % BINS;
        b[i] = i % 7;
    }
#pragma omp target enter data map(to : a[ : length], b[ : length], c[ : length])
    return (struct data){a, b, c, length, side, order};
}

static bool is_correct(const struct kernel *kernel, struct data data) {
    struct data host = data;
    host.c = allocate(data.length);
    double expected = kernel->expected(host), *c = data.c;
    bool correct = true;
    for (int version = 0; version < VERSIONS; version++) {
        memset(c, 0, data.length * sizeof *c);
#pragma omp target update to(c[ : data.length])
        bool same = kernel->run[version](data) == expected;
#pragma omp target update from(c[ : data.length])
        for (int i = 0; i < data.length; i++) same &= c[i] == host.c[i];
        if (!same) printf("%-15s WRONG in %s\n", kernel->name, version_names[version]);
        correct &= same;
    }
    free(host.c);
    return correct;
}

// The bytes that a STREAM kernel moves, or zero for another.
static double traffic(const struct kernel *kernel, struct data data) {
    double (*run)(struct data) = kernel->run[OPENMP];
    int arrays = run == openmp_copy || run == openmp_scale || run == openmp_dot ? 2
                 : run == openmp_add || run == openmp_triad                     ? 3
                                                                                : 0;
    return (double)arrays * data.length * sizeof(double);
}

static int compare_times(const void *left, const void *right) {
    return (*(double *)left > *(double *)right) - (*(double *)left < *(double *)right);
}

static void measure(const struct kernel *kernel, struct data data) {
    double times[VERSIONS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int version = 0; version < VERSIONS; version++) {
            double start = omp_get_wtime();
            kernel->run[version](data);
            times[version][round] = omp_get_wtime() - start;
        }
    printf("%-15s", kernel->name);
    for (int version = 0; version < VERSIONS; version++) {
        qsort(times[version], ROUNDS, sizeof(double), compare_times);
        printf(" %10.1f %10.1f", times[version][0] * 1e6, times[version][ROUNDS / 2] * 1e6);
    }
    printf(" %7.3f", times[CUDA][0] / times[OPENMP][0]);
    double gigabytes = traffic(kernel, data) * 1e-9;
    if (gigabytes) printf(" %9.0f %9.0f", gigabytes / times[OPENMP][0], gigabytes / times[CUDA][0]);
    putchar('\n');
}

int main(int argc, char **argv) {
    bool check_only = argc == 2 && strcmp(argv[1], "--check") == 0;
    if (argc > 1 && !check_only) {
        fputs("usage: gpu-bench [--check]\n"
              "  --check  only check the kernels, on data small enough for the virtual GPU\n",
              stderr);
        return EXIT_FAILURE;
    }
    if (omp_get_num_devices() == 0) {
        fputs("gpu-bench: there is no GPU\n", stderr);
        return 77;
    }
    struct data data = check_only ? make_data(256, 48) : make_data(8192, 2048);
    char device[256];
    cuda_start(data, device, sizeof device);
    printf("%s, arrays of %d doubles\n", device, data.length);
    if (!check_only)
        printf("%-15s %21s %21s %7s %19s\n%-15s %10s %10s %10s %10s %7s %9s %9s\n", "",
               "OpenMP, us", "CUDA, us", "speed", "GB/s", "kernel", "best", "median", "best",
               "median", "ratio", "OpenMP", "CUDA");

    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (!is_correct(&kernels[i], data))
            status = EXIT_FAILURE;
        else if (check_only)
            printf("%-15s correct: %s\n", kernels[i].name, kernels[i].description);
        else
            measure(&kernels[i], data);
    }
    return status;
}
