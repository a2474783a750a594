// The machine's own costs, without OpenMP, for calibration. bench/constructs/floor.c adds a cache
// line's round trip.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rounds.h"

#define PROBE(name, statement)                                                                     \
    BENCHMARK(name, "ns", 200, 1) {                                                                \
        int64_t start = stopwatch_start();                                                         \
        _Pragma("GCC unroll 8") for (long i = 0; i < count; i++) statement;                        \
        return stopwatch_stop(start, count);                                                       \
    }

static atomic_long counter;

// Ordinary branching code, of the kind that a runtime has.
static void allocate_and_format(long number) {
    enum { SIZE = 32 };
    char *text = malloc(SIZE);
    REQUIRE(text && snprintf(text, SIZE, "%ld", number) > 0);
    free(text);
}

PROBE(probe_instruction, allocate_and_format(i))
PROBE(probe_atomic, atomic_fetch_add(&counter, 1))
PROBE(probe_pause, __asm__ volatile("pause"))
PROBE(probe_clock, now_ns())
PROBE(probe_system_call, getpid())

// One thread hands over to another, which is asleep or does not exist yet.
struct handover {
    sem_t alarm;
    int64_t called_at, returned_at;
    _Atomic int64_t ran_at;
};

static void *note_time(void *handover) {
    ((struct handover *)handover)->ran_at = now_ns();
    return NULL;
}

static void *sleep_and_note_time(void *handover) {
    sem_wait(&((struct handover *)handover)->alarm);
    return note_time(handover);
}

static void hand_over(struct handover *handover, bool by_waking) {
    enum { FALL_ASLEEP_NS = 1000 * 1000 };
    pthread_t other;
    *handover = (struct handover){0};
    if (by_waking) {
        sem_init(&handover->alarm, 0, 0);
        REQUIRE(pthread_create(&other, NULL, sleep_and_note_time, handover) == 0);
        compute(FALL_ASLEEP_NS);
    }
    handover->called_at = now_ns();
    REQUIRE((by_waking ? sem_post(&handover->alarm)
                       : pthread_create(&other, NULL, note_time, handover)) == 0);
    handover->returned_at = now_ns();
    // This CPU stays busy, so the other thread has to run on an idle one.
    while (!handover->ran_at) __asm__ volatile("pause");
    REQUIRE(pthread_join(other, NULL) == 0);
}

#define HANDOVER_PROBE(name, by_waking, end)                                                       \
    BENCHMARK(name, "ns", 1, 1) {                                                                  \
        struct handover handover;                                                                  \
        int64_t total = 0;                                                                         \
        for (long i = 0; i < count; i++) {                                                         \
            hand_over(&handover, by_waking);                                                       \
            total += handover.end - handover.called_at;                                            \
        }                                                                                          \
        return (double)total / (double)count;                                                      \
    }

HANDOVER_PROBE(probe_wake_call, true, returned_at)
HANDOVER_PROBE(probe_wake_delay, true, ran_at)
HANDOVER_PROBE(probe_start_call, false, returned_at)
HANDOVER_PROBE(probe_start_delay, false, ran_at)
