// Conjugate gradients on a `count` x `count` grid: three short regions in each iteration.
#include <stdlib.h>

#include "poisson.h"

struct solver {
    long n;
    double *x, *residual, *direction, *image; // `image` is A times `direction`.
};

// Returns direction . image.
static double multiply(struct solver s) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long row = 1; row <= s.n; row++)
        FOR_ROW (at, s.n, row) {
            s.image[at] = laplacian(s.direction, s.n, at);
            sum += s.direction[at] * s.image[at];
        }
    return sum;
}

// Returns residual . residual.
static double advance(struct solver s, double step) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long row = 1; row <= s.n; row++)
        FOR_ROW (at, s.n, row) {
            s.x[at] += step * s.direction[at];
            s.residual[at] -= step * s.image[at];
            sum += s.residual[at] * s.residual[at];
        }
    return sum;
}

static void turn(struct solver s, double weight) {
#pragma omp parallel for
    for (long row = 1; row <= s.n; row++)
        FOR_ROW (at, s.n, row) s.direction[at] = s.residual[at] + weight * s.direction[at];
}

BENCHMARK(conjugate_gradient, "ms", 64, 4) {
    struct solver s = {count, new_grid(count), new_grid(count), new_grid(count), new_grid(count)};
    double *b = new_grid(count);
    fill_right_side(b, count);
    fill_right_side(s.residual, count);
    fill_right_side(s.direction, count);

    int64_t start = now_ns();
    double squared = advance(s, 0), goal = squared * 1e-18;
    long iterations = 0;
    for (; squared > goal && iterations < 100 * count; iterations++) {
        double previous = squared;
        squared = advance(s, previous / multiply(s));
        turn(s, squared / previous);
    }
    double elapsed = ms_since(start);

    REQUIRE(relative_residual(s.x, b, count) < 1e-8);
    benchmark_note("%ld iterations", iterations);
    double *grids[] = {s.x, s.residual, s.direction, s.image, b};
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) free(grids[i]);
    return elapsed;
}
