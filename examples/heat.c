// Heat spreads along a rod. Each time step is one short parallel region, so the runtime's overhead
// decides the speed. Prints the result, then the time per step.
//
//     gcc -O2 -fopenmp heat.c -o heat && heddle run -- ./heat
#include <omp.h>
#include <stdio.h>

enum { STEPS = 20000, CELLS = 1024 };

static double rods[2][CELLS + 2] = {{100}, {100}}; // The left end is held at 100 degrees.

static void step(const double *restrict before, double *restrict after) {
#pragma omp parallel for simd
    for (int i = 1; i <= CELLS; i++)
        after[i] = before[i] + 0.4 * (before[i - 1] - 2 * before[i] + before[i + 1]);
}

int main(void) {
    for (int i = 1; i <= CELLS + 1; i++) rods[0][i] = rods[1][i] = 20;

    double start = omp_get_wtime();
    for (int i = 0; i < STEPS; i++) step(rods[i % 2], rods[1 - i % 2]);
    double seconds = omp_get_wtime() - start;

    double sum = 0;
    for (int i = 1; i <= CELLS; i++) sum += rods[STEPS % 2][i];
    printf("mean temperature: %.6f\n", sum / CELLS);
    printf("nanoseconds per step: %.0f\n", seconds / STEPS * 1e9);
}
