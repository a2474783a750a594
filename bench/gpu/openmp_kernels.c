// The kernels in OpenMP, written as a user would: no clause tunes a launch that needs none.
#include "kernels.h"

#include <omp.h>

double openmp_empty(struct data data) {
    (void)data;
#pragma omp target
    {
    }
    return 0;
}

#define ELEMENTWISE(name, expression)                                                              \
    double openmp_##name(struct data data) {                                                       \
        __attribute__((unused)) double *a = data.a, *b = data.b, *c = data.c;                      \
        int length = data.length;                                                                  \
        _Pragma("omp target teams distribute parallel for") for (int i = 0; i < length; i++)       \
            c[i] = (expression);                                                                   \
        return 0;                                                                                  \
    }

ELEMENTWISE(copy, a[i])
ELEMENTWISE(scale, SCALAR *a[i])
ELEMENTWISE(add, a[i] + b[i])
ELEMENTWISE(triad, a[i] + SCALAR * b[i])

double openmp_dot(struct data data) {
    double *a = data.a, *b = data.b, sum = 0;
    int length = data.length;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < length; i++) sum += a[i] * b[i];
    return sum;
}

// The call through a pointer keeps the kernel in generic mode.
#pragma omp begin declare target
static double mean_of_row(double sum) { return sum / ROW; }
static double (*volatile factor_for)(double) = mean_of_row;
#pragma omp end declare target

double openmp_generic(struct data data) {
    double *a = data.a, *c = data.c;
    int rows = data.length / ROW;
#pragma omp target teams distribute thread_limit(TEAM)
    for (int row = 0; row < rows; row++) {
        double sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < ROW; i++) sum += a[row * ROW + i];
        double factor = factor_for(sum);
#pragma omp parallel for
        for (int i = 0; i < ROW; i++) c[row * ROW + i] = factor * a[row * ROW + i];
    }
    return 0;
}

double openmp_matrix_product(struct data data) {
    double *a = data.a, *b = data.b, *c = data.c;
    int n = data.order, tiles = n / TILE;
#pragma omp target teams distribute num_teams(tiles *tiles) thread_limit(TILE *TILE)
    for (int tile = 0; tile < tiles * tiles; tile++) {
        double left[TILE][TILE], right[TILE][TILE];
#pragma omp allocate(left, right) allocator(omp_pteam_mem_alloc)
#pragma omp parallel
        {
            int x = omp_get_thread_num() % TILE, y = omp_get_thread_num() / TILE;
            int row = tile / tiles * TILE + y, column = tile % tiles * TILE + x;
            double sum = 0;
            for (int start = 0; start < n; start += TILE) {
                left[y][x] = a[row * n + start + x];
                right[y][x] = b[(start + y) * n + column];
#pragma omp barrier
                for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
#pragma omp barrier
            }
            c[row * n + column] = sum;
        }
    }
    return 0;
}

double openmp_stencil(struct data data) {
    double *a = data.a, *c = data.c;
    int n = data.side;
#pragma omp target teams distribute parallel for collapse(2)
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++) {
            int i = y * n + x;
            c[i] = (a[i - n] + a[i - 1] + a[i + 1] + a[i + n]) / 4;
        }
    return 0;
}

double openmp_histogram(struct data data) {
    double *a = data.a, *c = data.c;
    int shares = data.length / SAMPLES_PER_TEAM;
#pragma omp target teams distribute num_teams(shares) thread_limit(TEAM)
    for (int share = 0; share < shares; share++) {
        unsigned counts[BINS];
#pragma omp allocate(counts) allocator(omp_pteam_mem_alloc)
#pragma omp parallel
        {
#pragma omp for
            for (int bin = 0; bin < BINS; bin++) counts[bin] = 0;
#pragma omp for
            for (int i = 0; i < SAMPLES_PER_TEAM; i++) {
#pragma omp atomic
                counts[(int)a[share * SAMPLES_PER_TEAM + i]]++;
            }
#pragma omp for nowait
            for (int bin = 0; bin < BINS; bin++) {
#pragma omp atomic
                c[bin] += counts[bin];
            }
        }
    }
    return 0;
}
