// Multigrid V-cycles on `count` grids, the finest 2^count - 1 wide. Every sweep is a region,
// however coarse its grid.
#include <stdlib.h>

#include "poisson.h"

enum { CYCLES = 12, MAX_LEVELS = 14 };

struct level {
    long n;
    double *x, *b, *spare;
};

// One sweep of damped Jacobi iteration.
static void relax(long n, const double *from, const double *b, double *into) {
#pragma omp parallel for
    for (long row = 1; row <= n; row++)
#pragma omp simd
        FOR_ROW (at, n, row) into[at] = from[at] + 0.2 * (b[at] - laplacian(from, n, at));
}

static void smooth(struct level level) {
    relax(level.n, level.x, level.b, level.spare);
    relax(level.n, level.spare, level.b, level.x);
}

// Poses the fine grid's residual as the coarse grid's problem.
static void restrict_residual(struct level fine, struct level coarse) {
#pragma omp parallel for
    for (long row = 1; row <= fine.n; row++)
#pragma omp simd
        FOR_ROW (at, fine.n, row) fine.spare[at] = fine.b[at] - laplacian(fine.x, fine.n, at);
#pragma omp parallel for
    for (long row = 1; row <= coarse.n; row++)
        for (long column = 1; column <= coarse.n; column++) {
            const double *middle = &fine.spare[index_of(fine.n, 2 * row, 2 * column)];
            const double *above = middle - (fine.n + 2), *below = middle + (fine.n + 2);
            long at = index_of(coarse.n, row, column);
            coarse.b[at] = middle[0] + (middle[-1] + middle[1] + above[0] + below[0]) / 2 +
                           (above[-1] + above[1] + below[-1] + below[1]) / 4;
            coarse.x[at] = 0;
        }
}

// Adds the coarse solution, interpolated bilinearly.
static void correct(struct level fine, struct level coarse) {
#pragma omp parallel for
    for (long row = 1; row <= fine.n; row++) {
        const double *above = &coarse.x[index_of(coarse.n, row / 2, 0)];
        const double *below = &coarse.x[index_of(coarse.n, (row + 1) / 2, 0)];
        for (long column = 1; column <= fine.n; column++) {
            long left = column / 2, right = (column + 1) / 2;
            fine.x[index_of(fine.n, row, column)] +=
                (above[left] + above[right] + below[left] + below[right]) / 4;
        }
    }
}

static void cycle(const struct level *level) {
    smooth(*level);
    if (level->n > 1) {
        restrict_residual(level[0], level[1]);
        cycle(level + 1);
        correct(level[0], level[1]);
    }
    smooth(*level);
}

BENCHMARK(multigrid, "ms", 7, 2) {
    REQUIRE(count <= MAX_LEVELS);
    struct level levels[MAX_LEVELS] = {0};
    for (long i = 0; i < count; i++) {
        long n = (1L << (count - i)) - 1;
        levels[i] = (struct level){n, new_grid(n), new_grid(n), new_grid(n)};
    }
    fill_right_side(levels[0].b, levels[0].n);

    int64_t start = now_ns();
    for (int i = 0; i < CYCLES; i++) cycle(levels);
    double elapsed = ms_since(start);

    REQUIRE(relative_residual(levels[0].x, levels[0].b, levels[0].n) < 1e-6);
    for (long i = 0; i < count; i++) {
        free(levels[i].x);
        free(levels[i].b);
        free(levels[i].spare);
    }
    return elapsed;
}
