// Regions, and the constructs that only synchronize a team.
#include <unistd.h>

#include "rounds.h"

static void open_region(int threads) {
#pragma omp parallel num_threads(threads)
    tally++;
}

BENCHMARK(region, "ns", 6, 1) {
    double each = time_serial_rounds(open_region, count);
    REQUIRE_TALLIES(count, omp_get_max_threads());
    return each;
}

// A thread that leaves the team may end and take its tally along, so the primary thread counts.
static void open_two_sizes(int threads) {
    for (int size = threads - 1; size <= threads; size++) {
#pragma omp parallel num_threads(size)
        if (omp_get_thread_num() == 0) tally += omp_get_num_threads();
    }
}

BENCHMARK(resized_region, "ns", 3, 1) {
    double each = time_serial_rounds(open_two_sizes, count);
    REQUIRE_TALLIES(count, 2L * omp_get_max_threads() - 1);
    return each;
}

static void sum_in_region(int threads) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < threads; i++) sum += 2 * i + 1;
    REQUIRE(sum == (long)threads * threads);
}

BENCHMARK(reduction, "ns", 4, 1) { return time_serial_rounds(sum_in_region, count); }

static void open_nested_regions(int threads) {
    int inner = threads >= 16 ? 8 : threads, members = 0;
#pragma omp parallel num_threads(threads / inner) reduction(+ : members)
#pragma omp parallel num_threads(inner)
    if (omp_get_thread_num() == 0) members += omp_get_num_threads();
    REQUIRE(members == threads / inner * inner);
}

BENCHMARK(nested, "ns", 2, 1) {
    omp_set_max_active_levels(2);
    return time_serial_rounds(open_nested_regions, count);
}

BENCHMARK(wake, "ns", 1, 1) {
    enum { PAUSE_US = 20000 };
    double total = 0;
    int threads = omp_get_max_threads();
    // One of the warm-up rounds follows a pause too.
    for (int i = 1; i < WARM_ROUNDS; i++) open_region(threads);
    for (long i = -1; i < count; i++) {
        usleep(PAUSE_US);
        int64_t start = stopwatch_start();
        open_region(threads);
        double time = stopwatch_stop(start, 1);
        if (i >= 0) total += time;
    }
    REQUIRE_TALLIES(count, threads);
    return total / (double)count;
}

static void meet(int threads) {
    tally += threads;
#pragma omp barrier
}

BENCHMARK(barrier, "ns", 8, 1) {
    long threads = omp_get_max_threads();
    double each = time_team_rounds(meet, count, 1);
    REQUIRE_TALLIES(count, threads * threads);
    return each;
}

static void choose_one(int threads) {
#pragma omp single
    tally += threads;
}

BENCHMARK(single, "ns", 6, 1) {
    double each = time_team_rounds(choose_one, count, 1);
    REQUIRE_TALLIES(count, omp_get_max_threads());
    return each;
}
