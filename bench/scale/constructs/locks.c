// One lock that the whole team wants, which guards a counter in a line of its own.
#include "rounds.h"

enum { TURNS = 4 }; // For each thread in a round.

static struct {
    _Alignas(128) omp_lock_t lock;
    _Alignas(128) long turns;
} guarded;

static double time_turns(void (*round)(int threads), long count) {
    long turns = TURNS * omp_get_max_threads();
    guarded.turns = 0;
    double each = time_team_rounds(round, count, turns);
    REQUIRE(guarded.turns == (count + WARM_ROUNDS) * turns);
    return each;
}

static void take_lock(int threads) {
    (void)threads;
    for (int i = 0; i < TURNS; i++) {
        omp_set_lock(&guarded.lock);
        guarded.turns++;
        omp_unset_lock(&guarded.lock);
    }
#pragma omp barrier
}

BENCHMARK(lock, "ns", 1, 1) {
    omp_init_lock(&guarded.lock);
    double each = time_turns(take_lock, count);
    omp_destroy_lock(&guarded.lock);
    return each;
}

static void enter_critical(int threads) {
    (void)threads;
    for (int i = 0; i < TURNS; i++) {
#pragma omp critical
        guarded.turns++;
    }
#pragma omp barrier
}

BENCHMARK(critical, "ns", 1, 1) { return time_turns(enter_critical, count); }
