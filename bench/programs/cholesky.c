// Factors a matrix of `count` x `count` tiles as L L^T, with a task and its dependences for each
// step on a tile.
#include <math.h>
#include <stdlib.h>

#include "harness.h"

enum { TILE = 32, STRIP = 16 };

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

struct tile {
    double at[TILE][TILE];
};

static inline double dot(const double *a, const double *b, int length) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < length; k++) sum += a[k] * b[k];
    return sum;
}

static void factor(struct tile *a) {
    for (int i = 0; i < TILE; i++)
        for (int j = 0; j <= i; j++) {
            double rest = a->at[i][j] - dot(a->at[i], a->at[j], j);
            a->at[i][j] = i == j ? sqrt(rest) : rest / a->at[j][j];
        }
}

// a = a / diagonal^T
static void solve(const struct tile *diagonal, struct tile *a) {
    for (int j = 0; j < TILE; j++)
        for (int i = 0; i < TILE; i++)
            a->at[i][j] = (a->at[i][j] - dot(a->at[i], diagonal->at[j], j)) / diagonal->at[j][j];
}

// c -= a b^T. It is most of the work, so it has a form that both compilers vectorize alike.
static void update(const struct tile *a, const struct tile *b, struct tile *c) {
    struct tile turned;
    for (int j = 0; j < TILE; j++)
        for (int k = 0; k < TILE; k++) turned.at[k][j] = b->at[j][k];
    for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j += STRIP) {
            pair sums[STRIP / 2] = {0};
            for (int k = 0; k < TILE; k++) {
#pragma GCC unroll 8
                for (int s = 0; s < STRIP / 2; s++)
                    sums[s] += a->at[i][k] * ((pair *)&turned.at[k][j])[s];
            }
#pragma GCC unroll 8
            for (int s = 0; s < STRIP / 2; s++) ((pair *)&c->at[i][j])[s] -= sums[s];
        }
}

static void produce_tasks(struct tile *tiles, long n) {
    for (long k = 0; k < n; k++) {
        struct tile *diagonal = &tiles[k * n + k];
#pragma omp task depend(inout : diagonal[0])
        factor(diagonal);
        for (long i = k + 1; i < n; i++) {
            struct tile *a = &tiles[i * n + k];
#pragma omp task depend(in : diagonal[0]) depend(inout : a[0])
            solve(diagonal, a);
        }
        for (long i = k + 1; i < n; i++)
            for (long j = k + 1; j <= i; j++) {
                struct tile *a = &tiles[i * n + k], *b = &tiles[j * n + k], *c = &tiles[i * n + j];
#pragma omp task depend(in : a[0], b[0]) depend(inout : c[0])
                update(a, b, c);
            }
    }
}

static double *element(struct tile *tiles, long n, long row, long column) {
    return &tiles[row / TILE * n + column / TILE].at[row % TILE][column % TILE];
}

// The matrix whose element is the lesser of its row and column, counted from 1, has the factor in
// which every element on or below the diagonal is 1.
BENCHMARK(cholesky, "ms", 24, 4) {
    struct tile *tiles = allocate(count * count, sizeof *tiles);
    for (long row = 0; row < count * TILE; row++)
        for (long column = 0; column <= row; column++)
            *element(tiles, count, row, column) = (double)column + 1;

    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    produce_tasks(tiles, count);
    double elapsed = ms_since(start);

    for (long row = 0; row < count * TILE; row++)
        for (long column = 0; column <= row; column++)
            REQUIRE(fabs(*element(tiles, count, row, column) - 1) < 1e-9);
    free(tiles);
    return elapsed;
}
