// The beginnings and ends of processes and threads.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "process.h"

static void work_and_say(const char *word) {
    CHECK_EQ(members_of_team(3), 3);
    exercise_team(2);
    printf("%s ", word);
}

static void at_exit(void) { work_and_say("handler"); }

__attribute__((constructor)) static void before_main(void) {
    if (!getenv("WORK_OUTSIDE_MAIN")) return;
    atexit(at_exit);
    work_and_say("constructor");
}

__attribute__((destructor)) static void after_main(void) {
    if (getenv("WORK_OUTSIDE_MAIN")) work_and_say("destructor");
}

SCENARIO(works_in_main) { work_and_say("main"); }

TEST(regions_work_in_constructors_exit_handlers_and_destructors) {
    struct outcome outcome = RUN_SCENARIO(works_in_main, "WORK_OUTSIDE_MAIN=1");
    CHECK_TEXT(outcome.output, "constructor main handler destructor ");
    CHECK_EQ(outcome.status, 0);
}

static pthread_key_t early_key, late_key;
static signal_count destructor_runs;

static void work_in_destructor(void *unused) {
    (void)unused;
    CHECK_EQ(members_of_team(3), 3);
    count_up(&destructor_runs);
}

static void *set_keys(void *index) {
    if (*(int *)index % 2) exercise_team(3);
    pthread_setspecific(early_key, index);
    pthread_setspecific(late_key, index);
    return NULL;
}

// Destructors run in the order of their keys: one before the runtime's own, and one after it.
PROCESS_TEST(regions_work_in_thread_destructors_and_give_their_workers_back) {
    pthread_key_create(&early_key, work_in_destructor);
    CHECK_EQ(members_of_team(1), 1);
    pthread_key_create(&late_key, work_in_destructor);
    run_in_threads(4, set_keys);
    CHECK_EQ(count_of(&destructor_runs), 8);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
    await_thread_count(1);
}

enum { EXIT_STATUS = 42 };

static void exit_if_at(const char *place) {
    if (strcmp(getenv("EXIT_AT"), place) == 0) exit(EXIT_STATUS);
}

static void *exit_from_outside(void *unused) {
    pause_microseconds(2000);
    exit_if_at("outside");
    return unused;
}

SCENARIO(exits_while_the_team_is_busy) {
    pthread_detach(start_thread(exit_from_outside, NULL));
#pragma omp parallel num_threads(4)
    for (;;) {
        if (omp_get_thread_num() == 0) exit_if_at("primary");
        if (omp_get_thread_num() == 3) exit_if_at("worker");
#pragma omp critical
        exit_if_at("critical");
#pragma omp single
#pragma omp task
        exit_if_at("task");
#pragma omp masked filter(1)
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
        exit_if_at("nested");
    }
}

TEST(exit_ends_the_process_from_anywhere) {
    const char *places[] = {"EXIT_AT=primary", "EXIT_AT=worker", "EXIT_AT=critical",
                            "EXIT_AT=task",    "EXIT_AT=nested", "EXIT_AT=outside"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct outcome outcome =
            RUN_SCENARIO(exits_while_the_team_is_busy, places[i], "OMP_MAX_ACTIVE_LEVELS=2");
        CHECK_TEXT(outcome.output, "");
        CHECK_EQ(outcome.status, EXIT_STATUS);
    }
}

static void *use_nested_teams(void *unused) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
    exercise_team(2);
#pragma omp teams num_teams(2)
    exercise_team(2);
    return unused;
}

SCENARIO(main_thread_leaves_first) {
    use_nested_teams(NULL);
    pthread_detach(start_thread(use_nested_teams, NULL));
    pthread_exit(NULL);
}

TEST(workers_do_not_outlive_the_programs_last_thread) {
    CHECK_EQ(RUN_SCENARIO(main_thread_leaves_first).status, 0);
}

static void complain(void *unused) {
    (void)unused;
    CHECK(!"a worker was ended at exit, after the program's own clean-up");
}

PROCESS_TEST(exit_runs_no_destructor_on_workers) {
    pthread_key_create(&early_key, complain);
#pragma omp parallel num_threads(3)
    pthread_setspecific(early_key, &early_key);
}

PROCESS_TEST(workers_end_with_the_last_thread_that_uses_openmp) {
    for (int round = 0; round < 5; round++) run_in_threads(3, use_nested_teams);
    await_thread_count(1);
}

static signal_count threads_seen;

PROCESS_TEST(repeated_nested_regions_reuse_their_threads, "OMP_MAX_ACTIVE_LEVELS=2") {
    static _Thread_local bool seen;
    for (int round = 0; round < 40; round++) {
#pragma omp parallel num_threads(2 + round % 2)
#pragma omp parallel num_threads(3 - round % 3)
        {
            if (!seen) count_up(&threads_seen);
            seen = true;
        }
    }
    CHECK(count_of(&threads_seen) <= 9);
}

PROCESS_TEST(a_pause_gives_threads_back_and_the_next_region_resumes) {
    for (int round = 0; round < 3; round++) {
        use_nested_teams(NULL);
        CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
        await_other_threads_asleep();
        use_nested_teams(NULL);
        CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
        await_thread_count(1);
    }
    CHECK_EQ(members_of_team(4), 4);
}

PROCESS_TEST(a_pause_inside_a_region_is_refused) {
#pragma omp parallel num_threads(2)
    CHECK(omp_pause_resource_all(omp_pause_hard) != 0);
    exercise_team(2);
}

static void *pause_or_work(void *index) {
    for (int round = 0; round < 40; round++) {
        exercise_team(3);
        if (*(int *)index == 0) omp_pause_resource_all(omp_pause_hard);
    }
    return NULL;
}

PROCESS_TEST(a_pause_does_not_disturb_the_regions_of_other_threads) {
    run_in_threads(3, pause_or_work);
}
