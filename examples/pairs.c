// Counts the pairs of particles at each distance. It is slow on purpose: docs/profiling.md finds
// out why.
//
//     gcc -O2 -g -fopenmp pairs.c -o pairs -lm && heddle profile -- ./pairs
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PARTICLES = 2000, BINS = 18 };

static double x[PARTICLES], y[PARTICLES], z[PARTICLES];

static int bin_of(int i, int j) {
    return (int)(10 * hypot(hypot(x[i] - x[j], y[i] - y[j]), z[i] - z[j]));
}

int main(void) {
    for (int i = 0; i < PARTICLES; i++) {
        x[i] = drand48();
        y[i] = drand48();
        z[i] = drand48();
    }

    long pairs[BINS] = {0};
#pragma omp parallel for
    for (int i = 0; i < PARTICLES; i++) {
#pragma omp critical
        for (int j = 0; j < i; j++) pairs[bin_of(i, j)]++;
    }

    for (int bin = 0; bin < BINS; bin++) printf("%.1f %ld\n", bin / 10.0, pairs[bin]);
}
