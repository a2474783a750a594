// Loops whose iterations are handed out or ordered at run time. Sizes are for each thread.
#include "rounds.h"

enum { SHORT_LOOP = 8, LONG_LOOP = 64, LONG_ITERATION_NS = 200, ORDERED_LOOP = 2, COLUMNS = 4 };

static double time_loops(void (*loop)(int threads), long count, long iterations, bool each_alone) {
    iterations *= omp_get_max_threads();
    double each = time_team_rounds(loop, count, each_alone ? iterations : 1);
    REQUIRE_TALLIES(count, iterations);
    return each;
}

static void short_loop(int threads) {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < SHORT_LOOP * threads; i++) tally++;
}

BENCHMARK(dynamic_short, "ns", 3, 1) { return time_loops(short_loop, count, SHORT_LOOP, false); }

// The iterations grow from nothing to twice the mean, so that the loop needs balancing.
static void long_loop(int threads) {
    int iterations = LONG_LOOP * threads;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < iterations; i++) {
        compute(2L * LONG_ITERATION_NS * i / iterations);
        tally++;
    }
}

BENCHMARK(dynamic_long, "ns", 1, 1) { return time_loops(long_loop, count, LONG_LOOP, false); }

static void guided_loop(int threads) {
#pragma omp for schedule(guided)
    for (int i = 0; i < LONG_LOOP * threads; i++) tally++;
}

BENCHMARK(guided, "ns", 1, 1) { return time_loops(guided_loop, count, LONG_LOOP, false); }

static void ordered_loop(int threads) {
#pragma omp for ordered schedule(static, 1)
    for (int i = 0; i < ORDERED_LOOP * threads; i++) {
#pragma omp ordered
        tally++;
    }
}

BENCHMARK(ordered, "ns", 1, 1) { return time_loops(ordered_loop, count, ORDERED_LOOP, true); }

static void wavefront(int threads) {
#pragma omp for ordered(2) schedule(static, 1)
    for (int row = 0; row < threads; row++) {
        for (int column = 0; column < COLUMNS; column++) {
#pragma omp ordered depend(sink : row - 1, column) depend(sink : row, column - 1)
            tally++;
#pragma omp ordered depend(source)
        }
    }
}

BENCHMARK(doacross, "ns", 1, 1) { return time_loops(wavefront, count, COLUMNS, true); }
