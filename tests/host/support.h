// What the cases of several suites need beside check.h.
#pragma once

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "check.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// A counter through which a case forces one order of events on its threads.
typedef struct {
    int value;
} signal_count;

static inline int count_of(const signal_count *count) {
    return __atomic_load_n(&count->value, __ATOMIC_ACQUIRE);
}

// Returns the new count.
static inline int count_up(signal_count *count) {
    return __atomic_add_fetch(&count->value, 1, __ATOMIC_ACQ_REL);
}

static inline void pause_microseconds(long microseconds) {
    struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0) continue;
}

// For a case that tries each member in turn: all of a small team, and a few of a large one.
static inline int next_member(int member) { return member < 8 ? member + 1 : 3 * member + 39; }

// Waits outside the runtime, so this is no task scheduling point. It looks ever more rarely, since
// hundreds of threads may be waiting.
static inline void await_count(const signal_count *count, int wanted) {
    for (long pause = 20; count_of(count) < wanted; pause += pause < 5000 ? pause / 8 : 0)
        pause_microseconds(pause);
}

#ifdef _OPENMP

// Opens a region and counts the threads that ran it.
static inline int members_of_team(int threads) {
    int members = 0;
#pragma omp parallel num_threads(threads) reduction(+ : members)
    members++;
    return members;
}

// Runs a loop, a critical region, a barrier and tasks in one team, and checks their results.
static inline void exercise_team(int threads) {
    int sum = 0, entries = 0, tasks = 0;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic, 2) reduction(+ : sum)
        for (int i = 1; i <= 40; i++) sum += i;
#pragma omp critical(exercise)
        entries++;
#pragma omp barrier
        CHECK_EQ(entries, omp_get_num_threads());
#pragma omp single
        for (int i = 0; i < 6; i++) {
#pragma omp task depend(inout : tasks) shared(tasks)
            tasks++;
        }
    }
    CHECK_EQ(sum, 820);
    CHECK_EQ(tasks, 6);
}

#endif

static inline pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

static inline void join_thread(pthread_t thread) { CHECK_EQ(pthread_join(thread, NULL), 0); }

// Runs `body` in several application threads at once. Each gets a pointer to its own int index.
static inline void run_in_threads(int count, void *(*body)(void *)) {
    pthread_t threads[MAX_TEST_THREADS];
    int indices[MAX_TEST_THREADS];
    for (int i = 0; i < count; i++) {
        indices[i] = i;
        threads[i] = start_thread(body, &indices[i]);
    }
    for (int i = 0; i < count; i++) join_thread(threads[i]);
}
