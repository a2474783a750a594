// Poisson's equation on a square, for the two solvers. A grid has `n` x `n` unknowns inside a
// border of zeros.
#pragma once

#include <math.h>

#include "harness.h"

static inline long index_of(long n, long row, long column) { return row * (n + 2) + column; }

static inline double *new_grid(long n) { return allocate((n + 2) * (n + 2), sizeof(double)); }

#define FOR_ROW(at, n, row) for (long at = index_of(n, row, 1); at <= index_of(n, row, n); at++)

static inline double laplacian(const double *x, long n, long at) {
    return 4 * x[at] - x[at - 1] - x[at + 1] - x[at - (n + 2)] - x[at + (n + 2)];
}

static inline void fill_right_side(double *b, long n) {
    for (long row = 1; row <= n; row++)
        FOR_ROW (at, n, row) b[at] = (double)(scramble(at) % 1000) / 1000;
}

// |b - A x| / |b|, computed without OpenMP.
static inline double relative_residual(const double *x, const double *b, long n) {
    double residual = 0, norm = 0;
    for (long row = 1; row <= n; row++)
        FOR_ROW (at, n, row) {
            double difference = b[at] - laplacian(x, n, at);
            residual += difference * difference;
            norm += b[at] * b[at];
        }
    return sqrt(residual / norm);
}
