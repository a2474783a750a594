// Correct programs that look like misuse. Nothing may be said about them.
#include <pthread.h>
#include <stdlib.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

#include "cases.h"

// Longer than the watchdog needs to call a standstill.
enum { LONG_WAIT_US = 1200 * 1000 };

static omp_lock_t first, second, gate;

static void init_locks(void) {
    omp_init_lock(&first);
    omp_init_lock(&second);
    omp_init_lock(&gate);
}

static void take_both(bool reversed) {
    omp_set_lock(reversed ? &second : &first);
    omp_set_lock(reversed ? &first : &second);
    omp_unset_lock(&first);
    omp_unset_lock(&second);
}

OUTLINE void meet(void) {
#pragma omp barrier
}

CASE(cancellation) {
    for (int round = 0; round < 50; round++) {
#pragma omp parallel
        {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == 7)
            }
#pragma omp for
            for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == 7)
            }
#pragma omp cancel parallel if (is_primary())
#pragma omp single
            work();
#pragma omp barrier
        }
    }
}

CASE(nested_teams_that_differ) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        int rounds = 1 + omp_get_thread_num();
#pragma omp parallel num_threads(2)
        for (int i = 0; i < rounds; i++) {
#pragma omp single
            work();
        }
    }
}

CASE(barrier_in_an_even_loop) {
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int i = 0; i < 4; i++) meet();
}

CASE(league) {
#pragma omp teams distribute parallel for num_teams(3) num_threads(2)
    for (int i = 0; i < 100; i++) work();
}

#ifndef _WIN32
CASE(fork_with_a_lock_held) {
    init_locks();
#pragma omp parallel num_threads(2)
    {
        if (is_primary()) {
            omp_set_lock(&first);
            pid_t child = fork();
            omp_unset_lock(&first);
            if (child == 0) {
                take_both(false);
#pragma omp barrier
                _exit(0);
            }
            int status;
            if (waitpid(child, &status, 0) != child || status) abort();
        }
    }
}
#endif

CASE(lock_initialized_again) {
    omp_lock_t lock;
    for (int round = 0; round < 2; round++) {
        omp_init_lock(&lock);
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
        omp_destroy_lock(&lock);
    }
}

CASE(opposite_orders_that_cannot_meet) {
    init_locks();
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&gate);
        take_both(is_primary());
        omp_unset_lock(&gate);
#pragma omp barrier
        if (is_primary()) take_both(false);
#pragma omp barrier
        if (!is_primary()) take_both(true);
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < 2; i++) {
#pragma omp ordered
            take_both(i);
        }
    }
}

// `second` shuts writers out while anybody reads, and `gate` guards the count.
static void count_reader(int change) {
    static int readers;
    omp_set_lock(&gate);
    if (readers == 0) omp_set_lock(&second);
    readers += change;
    if (readers == 0) omp_unset_lock(&second);
    omp_unset_lock(&gate);
    take_step();
}

CASE(readers_and_a_writer) {
    init_locks();
#pragma omp parallel num_threads(2)
    if (is_primary()) {
        count_reader(1);
        await_step(2);
        count_reader(-1);
        omp_set_lock(&second);
        omp_unset_lock(&second);
    } else {
        await_step(1);
        count_reader(1);
        await_step(3);
        usleep(LONG_WAIT_US / 4);
        count_reader(-1);
    }
}

CASE(a_million_locks_held_at_once) {
    enum { COUNT = 1000 * 1000 };
    omp_lock_t *locks = malloc(COUNT * sizeof *locks);
    for (int i = 0; i < COUNT; i++) omp_init_lock(&locks[i]);
    for (int i = 0; i < COUNT; i++) omp_set_lock(&locks[i]);
    for (int i = 0; i < COUNT; i++) omp_unset_lock(&locks[i]);
    for (int i = 0; i < COUNT; i++) omp_destroy_lock(&locks[i]);
    free(locks);
}

CASE(slow_holder) {
#pragma omp parallel num_threads(2)
#pragma omp critical
    {
        static int arrivals;
        if (arrivals++ == 0) usleep(LONG_WAIT_US);
    }
}

static void *fulfil_late(void *event) {
    usleep(LONG_WAIT_US);
    omp_fulfill_event(*(omp_event_handle_t *)event);
    return NULL;
}

CASE(event_from_a_slow_thread) {
    omp_event_handle_t event = 0;
    pthread_t thread;
#pragma omp task detach(event)
    work();
    pthread_create(&thread, NULL, fulfil_late, &event);
#pragma omp taskwait
    pthread_join(thread, NULL);
}
