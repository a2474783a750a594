// Loops that the runtime schedules.
#include "harness.h"

enum { SHORT_LOOP = 64 };

static long sum_below(long end) { return end * (end - 1) / 2; }

static void run_long_dynamic_loop(long count) {
#pragma omp for schedule(dynamic, 1) nowait
    for (long i = 0; i < count; i++) tally += i;
}

BENCHMARK(dynamic_1, "ns", 200000, 100) {
    double each = time_in_team(run_long_dynamic_loop, count);
    REQUIRE(collect_tallies().total == sum_below(count));
    return each;
}

static void run_short_dynamic_loops(long count) {
    for (long loop = 0; loop < count; loop++) {
#pragma omp for schedule(dynamic, 4)
        for (int i = 0; i < SHORT_LOOP; i++) tally += i;
    }
}

BENCHMARK(dynamic_short, "ns", 4000, 8) {
    double each = time_in_team(run_short_dynamic_loops, count);
    REQUIRE(collect_tallies().total == count * sum_below(SHORT_LOOP));
    return each;
}

static struct {
    _Alignas(128) long next;
} sequence;

// Neighbouring iterations are on different threads, so the turn changes hands every time.
static void run_ordered_loop(long count) {
#pragma omp for ordered schedule(static, 1) nowait
    for (long i = 0; i < count; i++) {
#pragma omp ordered
        REQUIRE(sequence.next++ == i);
    }
}

BENCHMARK(ordered, "ns", 20000, 8) {
    sequence.next = 0;
    double each = time_in_team(run_ordered_loop, count);
    REQUIRE(sequence.next == count);
    return each;
}

// An emulated efficiency core: thread 1 takes three times as long over each iteration.
static long steps_for_this_thread(void) { return omp_get_thread_num() == 1 ? 3 * 32 : 32; }

static void run_slowed_static_loops(long count) {
    long steps = steps_for_this_thread();
    for (long loop = 0; loop < count; loop++) {
#pragma omp for schedule(static)
        for (int i = 0; i < SHORT_LOOP; i++) {
            work(steps);
            tally += i;
        }
    }
}

static void run_slowed_dynamic_loops(long count) {
    long steps = steps_for_this_thread();
    for (long loop = 0; loop < count; loop++) {
#pragma omp for schedule(dynamic, 1)
        for (int i = 0; i < SHORT_LOOP; i++) {
            work(steps);
            tally += i;
        }
    }
}

BENCHMARK(slowed_static, "ns", 500, 4) {
    double each = time_in_team(run_slowed_static_loops, count);
    REQUIRE(collect_tallies().total == count * sum_below(SHORT_LOOP));
    return each;
}

BENCHMARK(slowed_dynamic, "ns", 500, 4) {
    double each = time_in_team(run_slowed_dynamic_loops, count);
    REQUIRE(collect_tallies().total == count * sum_below(SHORT_LOOP));
    return each;
}
