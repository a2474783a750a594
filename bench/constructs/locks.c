// Mutual exclusion.
#include "harness.h"

static struct {
    _Alignas(128) long entries;
} guarded;

// The team shares the entries, so the figure is the time from one entry to the next.
static void enter_critical_sections(long count) {
#pragma omp for schedule(static) nowait
    for (long i = 0; i < count; i++) {
#pragma omp critical
        guarded.entries++;
    }
}

BENCHMARK(critical, "ns", 100000, 16) {
    guarded.entries = 0;
    double each = time_in_team(enter_critical_sections, count);
    REQUIRE(guarded.entries == count);
    return each;
}

// Every thread has a lock of its own.
static void take_private_lock(long count) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (long i = 0; i < count; i++) {
        omp_set_lock(&lock);
        tally++;
        omp_unset_lock(&lock);
    }
    REQUIRE(omp_test_lock(&lock));
    omp_unset_lock(&lock);
    omp_destroy_lock(&lock);
}

BENCHMARK(lock, "ns", 100000, 16) {
    double each = time_in_team(take_private_lock, count);
    REQUIRE(collect_tallies().total == count * omp_get_max_threads());
    return each;
}
