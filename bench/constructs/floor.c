// The hardware's own cost of a hand-off: one cache line sent to another CPU and back, without
// OpenMP.
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "harness.h"

// The caller writes the odd values and its partner the even ones.
static struct {
    _Alignas(128) _Atomic long value;
} ball;

// Between two looks at the ball. Looking without a break is not the fastest way on every processor.
static int pauses;

static void pause_once(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

// Yields only after so long that the partner cannot be running.
static void await_ball(long value) {
    for (long spins = 1; atomic_load_explicit(&ball.value, memory_order_acquire) != value;
         spins++) {
        for (int i = 0; i < pauses; i++) pause_once();
        if (spins % 100000 == 0) sched_yield();
    }
}

static void serve(long value) {
    atomic_store_explicit(&ball.value, value, memory_order_release);
    await_ball(value + 1);
}

static void *return_every_ball(void *count) {
    for (long trip = 0; trip <= *(long *)count; trip++) {
        await_ball(2 * trip + 1);
        atomic_store_explicit(&ball.value, 2 * trip + 2, memory_order_release);
    }
    return NULL;
}

// The partner is kept off the caller's CPU; which of the others it takes is the kernel's choice, as
// it is for the threads of a team.
static void start_partner(pthread_t *partner, long *count) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    cpu_set_t others;
    if (sched_getaffinity(0, sizeof others, &others) == 0 && CPU_COUNT(&others) > 1) {
        CPU_CLR(sched_getcpu(), &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    REQUIRE(pthread_create(partner, &attributes, return_every_ball, count) == 0);
    pthread_attr_destroy(&attributes);
}

static double time_round_trips(long count) {
    pthread_t partner;
    atomic_store_explicit(&ball.value, 0, memory_order_relaxed);
    start_partner(&partner, &count);
    serve(1);
    int64_t start = now_ns();
    for (long trip = 1; trip <= count; trip++) serve(2 * trip + 1);
    double each = ns_each(start, count);
    REQUIRE(pthread_join(partner, NULL) == 0 && ball.value == 2 * count + 2);
    return each;
}

BENCHMARK(round_trip, "ns", 5000, 4) {
    double best = INFINITY;
    for (pauses = 0; pauses <= 4; pauses++) best = fmin(best, time_round_trips(count));
    return best;
}
