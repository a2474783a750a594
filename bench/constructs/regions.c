// Regions, barriers and `single`.
#include "harness.h"

BENCHMARK(parallel, "ns", 4000, 8) {
    int64_t start = now_ns();
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        tally++;
    }
    double each = ns_each(start, count);
    REQUIRE(collect_tallies().total == count * omp_get_max_threads());
    return each;
}

BENCHMARK(reduction, "ns", 4000, 8) {
    long total = 0;
    int64_t start = now_ns();
    for (long i = 0; i < count; i++) {
        long sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int j = 0; j < 16; j++) sum += j;
        total += sum;
    }
    double each = ns_each(start, count);
    REQUIRE(total == count * (15 * 16 / 2));
    return each;
}

static void pass_barriers(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp barrier
    }
}

// Writing to shared memory would add to the time, so the barrier is checked in a pass of its own:
// what the threads write in turn before one barrier, all must see after it.
static void check_barriers(void) {
    int written[2] = {-1, -1};
#pragma omp parallel
    for (int turn = 0; turn < 8; turn++) {
        if (turn % omp_get_num_threads() == omp_get_thread_num()) written[turn % 2] = turn;
#pragma omp barrier
        REQUIRE(written[turn % 2] == turn);
    }
}

BENCHMARK(barrier, "ns", 10000, 8) {
    check_barriers();
    return time_in_team(pass_barriers, count);
}

// For a team with more threads than CPUs, where each barrier takes far longer.
BENCHMARK(crowded_barrier, "ns", 200, 4) {
    check_barriers();
    return time_in_team(pass_barriers, count);
}

static void run_singles(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp single
        tally++;
    }
}

BENCHMARK(single, "ns", 10000, 8) {
    double each = time_in_team(run_singles, count);
    REQUIRE(collect_tallies().total == count);
    return each;
}

// Each thread of the default team leads an inner team of two.
BENCHMARK(nested, "ns", 100, 2) {
    enum { INNER = 2, SPACING = 16 };
    int seats = INNER * omp_get_max_threads();
    long visits[seats][SPACING];
    for (int seat = 0; seat < seats; seat++) visits[seat][0] = 0;
    omp_set_max_active_levels(2);

    int64_t start = now_ns();
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        {
            int outer = omp_get_thread_num();
#pragma omp parallel num_threads(INNER)
            visits[INNER * outer + omp_get_thread_num()][0]++;
        }
    }
    double each = ns_each(start, count);
    for (int seat = 0; seat < seats; seat++) REQUIRE(visits[seat][0] == count);
    return each;
}
