// Memory stays bounded, however much work passes through the runtime.
#include <stdlib.h>

#include "process.h"

enum { KIB_PER_MIB = 1024 };

#define CHECK_PEAK_BELOW(mib)                                                                      \
    do {                                                                                           \
        long peak = process_figure("VmHWM") / KIB_PER_MIB;                                         \
        if (peak >= (mib)) check_fail(__FILE__, __LINE__, "the peak was %ld MiB", peak);           \
    } while (0)

// After a warm-up, ten times the work may take no more memory, to within the allocator's slack.
static void check_memory_is_steady(void (*work)(void), int rounds) {
    for (int i = 0; i < rounds; i++) work();
    long before = process_figure("VmRSS");
    for (int i = 0; i < 10 * rounds; i++) work();
    long growth = process_figure("VmRSS") - before;
    if (growth > 2L * KIB_PER_MIB) check_fail(__FILE__, __LINE__, "memory grew by %ld KiB", growth);
}

PROCESS_TEST(a_flood_of_tasks_that_nobody_takes_is_bounded) {
    signal_count produced = {0}, ran = {0};
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < 2000000; i++) {
#pragma omp task
            count_up(&ran);
        }
        count_up(&produced);
    } else {
        await_count(&produced, 1);
    }
    CHECK_EQ(count_of(&ran), 2000000);
    CHECK_PEAK_BELOW(64);
}

PROCESS_TEST(a_flood_of_tasks_with_priorities_is_bounded, "OMP_MAX_TASK_PRIORITY=5") {
    signal_count ran = {0};
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 500000; i++) {
#pragma omp task priority(i % 7)
        count_up(&ran);
    }
    CHECK_EQ(count_of(&ran), 1000000);
    CHECK_PEAK_BELOW(64);
}

PROCESS_TEST(a_long_chain_behind_a_slow_task_is_bounded) {
    int next = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 1000000; i++) {
#pragma omp task depend(inout : next)
        if (next++ == 0) pause_microseconds(300000);
    }
    CHECK_EQ(next, 1000000);
    CHECK_PEAK_BELOW(64);
}

PROCESS_TEST(dependences_on_ever_new_addresses_and_endless_readers_are_bounded) {
    enum { TASKS = 1500000 };
    char *cells = calloc(TASKS, 1), step = 1;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < TASKS; i++) {
#pragma omp task depend(in : step) depend(out : cells[i])
        cells[i] = step;
    }
    CHECK(cells[0] == 1 && cells[TASKS - 1] == 1);
    CHECK_PEAK_BELOW(64);
    free(cells);
}

PROCESS_TEST(a_taskloop_of_millions_of_tasks_is_bounded) {
    long count = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop grainsize(1) reduction(+ : count)
    for (int i = 0; i < 3000000; i++) count++;
    CHECK_EQ(count, 3000000);
    CHECK_PEAK_BELOW(64);
}

static void relay(int left, int *arrived) {
    if (left == 0) {
        ++*arrived;
        return;
    }
#pragma omp task
    relay(left - 1, arrived);
}

PROCESS_TEST(tasks_that_each_start_the_next_need_no_stack_and_no_ancestors) {
    int arrived = 0;
    for (int threads = 1; threads <= 3; threads++) {
#pragma omp parallel num_threads(threads)
#pragma omp single
        relay(1000000, &arrived);
    }
    CHECK_EQ(arrived, 3);
    CHECK_PEAK_BELOW(64);
}

static int depth_of_waiting_tasks(int left) {
    int depth = 0;
    if (left == 0) return 0;
#pragma omp task shared(depth)
    depth = depth_of_waiting_tasks(left - 1);
#pragma omp taskwait
    return depth + 1;
}

PROCESS_TEST(ten_thousand_waiting_tasks_fit_in_a_default_stack) {
#pragma omp parallel num_threads(2)
    CHECK_EQ(depth_of_waiting_tasks(10000), 10000);
}

PROCESS_TEST(a_million_locks_need_no_memory_but_their_own) {
    enum { LOCKS = 1000000 };
    omp_nest_lock_t *locks = calloc(LOCKS, sizeof *locks);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < LOCKS; i++) {
        omp_init_nest_lock(&locks[i]);
        CHECK_EQ(omp_test_nest_lock(&locks[i]), 1);
    }
    CHECK_PEAK_BELOW(LOCKS * (long)sizeof *locks / (1 << 20) + 16);
    free(locks);
}

static void use_each_construct(void) {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    {
        omp_set_num_threads(3);
#pragma omp for ordered(1) schedule(dynamic) nowait
        for (int i = 0; i < 4; i++) {
#pragma omp ordered depend(sink : i - 1)
#pragma omp ordered depend(source)
        }
#pragma omp taskloop in_reduction(+ : sum) num_tasks(2)
        for (int i = 0; i < 4; i++) sum++;
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : sum)
        exercise_team(1);
        omp_fulfill_event(event);
    }
    CHECK_EQ(sum, 8);
}

PROCESS_TEST(repeated_constructs_leave_nothing_behind) {
    check_memory_is_steady(use_each_construct, 3000);
}

static void cancel_with_work_pending(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for
        }
#pragma omp task
        sched_yield();
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 2; i++) sched_yield();
#pragma omp barrier
    }
}

PROCESS_TEST(cancelled_constructs_leave_nothing_behind, "OMP_CANCELLATION=true") {
    check_memory_is_steady(cancel_with_work_pending, 2000);
}

PROCESS_TEST(a_region_of_endless_loops_reuses_their_state) {
    long count = 0;
#pragma omp parallel num_threads(2) reduction(+ : count)
    for (int round = 0; round < 500000; round++) {
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 2; i++) count++;
        if (round % 1000 == 0) {
#pragma omp barrier
        }
    }
    CHECK_EQ(count, 1000000);
    CHECK_PEAK_BELOW(32);
}

static void *open_one_team(void *unused) {
    exercise_team(3);
    return unused;
}

static void live_one_short_life(void) { join_thread(start_thread(open_one_team, NULL)); }

PROCESS_TEST(short_lived_threads_leave_nothing_behind) {
    check_memory_is_steady(live_one_short_life, 150);
}

static void pause_and_resume(void) {
    exercise_team(3);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
}

PROCESS_TEST(pauses_leave_nothing_behind) { check_memory_is_steady(pause_and_resume, 150); }

static void walk_list(int left, signal_count *items) {
    if (!left) return;
#pragma omp task
    count_up(items);
#pragma omp task
    walk_list(left - 1, items);
}

PROCESS_TEST(a_list_walk_with_a_task_for_each_item_is_bounded) {
    for (int threads = 1; threads <= 3; threads++) {
        signal_count items = {0};
#pragma omp parallel num_threads(threads)
#pragma omp single
        {
            walk_list(400000, &items);
#pragma omp taskgroup
            walk_list(400000, &items);
        }
        CHECK_EQ(count_of(&items), 800000);
    }
    CHECK_PEAK_BELOW(48);
}

PROCESS_TEST(changing_control_variables_between_tasks_is_bounded) {
    signal_count ran = {0};
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int i = 0; i < 1000000; i++) {
        omp_set_num_threads(1 + i % 7);
#pragma omp task
        count_up(&ran);
    }
    CHECK_EQ(count_of(&ran), 1000000);
    CHECK_PEAK_BELOW(32);
}

PROCESS_TEST(a_producer_is_not_held_back_by_tasks_that_wait_for_it) {
    signal_count go = {0};
    int steps = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : steps)
        await_count(&go, 1);
        for (int i = 0; i < 120000; i++) {
#pragma omp task depend(inout : steps) shared(steps)
            steps++;
        }
        count_up(&go);
    }
    CHECK_EQ(steps, 120000);
}
