// usage: findings CASE UNIT_MS
// Programs that deserve a finding, and their correct twins. Their work is sleep, so that it takes
// the same time on a busy machine. A comment that begins with @ names its line for the tests.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long unit_ms;
static _Atomic long items;

static void work(int units) {
    long ms = units * unit_ms;
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static void uneven_loop(void) {
#pragma omp parallel for // @uneven_loop
    for (int i = 0; i < 8; i++) work(i < 4 ? 0 : 2);
}

static void uneven_loop_with_dynamic_schedule(void) {
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 8; i++) work(i < 4 ? 0 : 2);
}

static void even_loop(void) {
#pragma omp parallel for
    for (int i = 0; i < 8; i++) work(1);
}

static void second_of_two_loops_uneven(void) {
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < 2; i++) work(2);
#pragma omp for // @second_of_two_loops_uneven
        for (int i = 0; i < 2; i++) work(6 * i);
        items++;
    }
}

static void long_single(void) {
#pragma omp parallel
    {
#pragma omp single // @long_single
        work(6);
        items++;
    }
}

static void hot_critical(void) {
#pragma omp parallel for
    for (int i = 0; i < 6; i++) {
#pragma omp critical // @hot_critical
        work(1);
    }
}

static void brief_critical(void) {
#pragma omp parallel for
    for (int i = 0; i < 8; i++) {
        work(1);
#pragma omp critical
        items++;
    }
}

static void hold_locks(int count) {
    omp_lock_t locks[2];
    for (int i = 0; i < 2; i++) omp_init_lock(&locks[i]);
#pragma omp parallel for
    for (int i = 0; i < 2; i++) {
        omp_set_lock(&locks[i % count]); // @one_lock
        work(4);
        omp_unset_lock(&locks[i % count]);
    }
    for (int i = 0; i < 2; i++) omp_destroy_lock(&locks[i]);
}

static void one_lock(void) { hold_locks(1); }
static void lock_for_each_thread(void) { hold_locks(2); }

static void tiny_regions(void) {
    for (int step = 0; step < 2000; step++) {
#pragma omp parallel for // @tiny_regions
        for (int i = 0; i < 2; i++) items++;
    }
}

static void serial_work(void) {
    even_loop();
    work(8);
#pragma omp parallel // @after_serial_work
    work(1);
}

static void uneven_loop_after_long_start(void) {
    work(16);
    uneven_loop();
}

static void tiny_steps_in_one_region(void) {
#pragma omp parallel
    {
        for (int step = 0; step < 2000; step++) items++;
        work(4);
    }
}

static void tiny_tasks(void) {
#pragma omp parallel
    for (int i = 0; i < 200000; i++) {
#pragma omp task // @tiny_tasks
        items++;
    }
}

static void large_tasks(void) {
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 8; i++) {
#pragma omp task
        work(1);
    }
}

static void run_team_of(int size) {
#pragma omp parallel num_threads(size) // @too_many_threads
    work(4);
}

static void too_many_threads(void) { run_team_of(2 * omp_get_num_procs()); }
static void few_enough_threads(void) { run_team_of(2); }

static void nested_teams(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel
    {
#pragma omp parallel num_threads(omp_get_num_procs()) // @nested_teams
        work(4);
    }
}

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(uneven_loop),    CASE(uneven_loop_with_dynamic_schedule),
    CASE(even_loop),      CASE(second_of_two_loops_uneven),
    CASE(long_single),    CASE(hot_critical),
    CASE(brief_critical), CASE(one_lock),
    CASE(tiny_regions),   CASE(lock_for_each_thread),
    CASE(tiny_tasks),     CASE(tiny_steps_in_one_region),
    CASE(large_tasks),    CASE(too_many_threads),
    CASE(serial_work),    CASE(uneven_loop_after_long_start),
    CASE(nested_teams),   CASE(few_enough_threads),
};

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0) continue;
        unit_ms = strtol(argv[2], NULL, 10);
        cases[i].run();
        return EXIT_SUCCESS;
    }
    fputs("no such case\n", stderr);
    return EXIT_FAILURE;
}
