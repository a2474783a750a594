// What OpenMP leaves open, but programs rely on because their own runtime always does it.
#include "support.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void visit_under_mutex(int node, int *visited) {
    pthread_mutex_lock(&mutex);
    ++*visited;
    for (int child = 2 * node + 1; child <= 2 * node + 2 && child < 127; child++) {
#pragma omp task
        visit_under_mutex(child, visited);
    }
    pthread_mutex_unlock(&mutex);
}

TEST(tasks_are_made_at_any_depth_under_a_mutex_that_they_take) {
    int visited = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    visit_under_mutex(0, &visited);
    CHECK_EQ(visited, 127);
}

TEST(tasks_start_in_the_order_of_their_making) {
    signal_count done = {0}, met = {0};
#pragma omp parallel num_threads(3)
#pragma omp masked
    {
        for (int i = 0; i < 200; i++) {
#pragma omp task
            {
                await_count(&done, i / 2 * 2);
                count_up(&met); // Each pair of tasks must run side by side.
                await_count(&met, i / 2 * 2 + 2);
                count_up(&done);
            }
        }
        await_count(&done, 200);
    }
    CHECK_EQ(count_of(&met), 200);
}

TEST(a_sleeping_team_wakes_for_tasks_that_wait_for_each_other) {
    enum { THREADS = 40 };
    for (int round = 0; round < 3; round++) {
        signal_count started = {0};
#pragma omp parallel num_threads(THREADS)
#pragma omp masked
        {
            pause_microseconds(5000);
            for (int i = 1; i < THREADS; i++) {
#pragma omp task priority(round)
                {
                    count_up(&started);
                    await_count(&started, THREADS - 1);
                }
            }
            await_count(&started, THREADS - 1);
        }
        CHECK_EQ(count_of(&started), THREADS - 1);
    }
}

TEST(a_long_task_of_a_taskloop_holds_up_no_other) {
    enum { THREADS = 4, TASKS = 20000, FIRST_LONG = TASKS / 2 };
    signal_count started = {0};
#pragma omp parallel num_threads(THREADS)
#pragma omp single
#pragma omp taskloop grainsize(1)
    for (int i = 0; i < TASKS; i++) {
        if (i < FIRST_LONG || i >= FIRST_LONG + THREADS) continue;
        count_up(&started);
        // With cancellation on, tasks are made one by one, and run on the spot past a limit.
        if (!omp_get_cancellation()) await_count(&started, THREADS);
    }
    CHECK_EQ(count_of(&started), THREADS);
}

TEST(the_last_task_of_a_taskloop_may_wait_for_a_later_sibling) {
    signal_count begun = {0}, sibling = {0};
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp taskloop num_tasks(2) nogroup shared(begun, sibling)
        for (int i = 0; i < 2; i++) {
            count_up(&begun);
            await_count(i ? &sibling : &begun, i ? 1 : 2);
        }
        await_count(&begun, 2);
#pragma omp task shared(sibling)
        count_up(&sibling);
        await_count(&sibling, 1);
    }
    CHECK_EQ(count_of(&sibling), 1);
}

PROCESS_TEST(priorities_keep_their_order_at_any_value, "OMP_MAX_TASK_PRIORITY=2147483647") {
    signal_count done = {0};
    int last = 1 << 30;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < 100; i++) {
            int priority = 1000000 + i * 37 % 100;
#pragma omp task priority(priority) shared(last)
            {
                CHECK(priority < last);
                last = priority;
            }
        }
#pragma omp taskwait
        count_up(&done);
    } else {
        await_count(&done, 1);
    }
    CHECK_EQ(last, 1000000);
}

TEST(a_task_keeps_the_control_variables_of_its_making) {
#pragma omp parallel num_threads(2)
    for (int i = 1; i < 1000; i++) {
        omp_set_num_threads(i);
#pragma omp task
#pragma omp task
        CHECK_EQ(omp_get_max_threads(), i);
    }
}

static void check_rising_chunks(void) {
    long sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
    for (int round = 0; round < 10; round++) {
        int last = -1;
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2000; i++) {
            CHECK(i > last);
            if (i < 8) pause_microseconds(round < 5 ? 200 : 0);
            sum += last = i;
        }
    }
    CHECK_EQ(sum, 10 * 2000 * 1999 / 2);
}

PROCESS_TEST(dynamic_loops_rise_when_asked, "KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE=1") {
    check_rising_chunks();
}

TEST(a_nowait_reduction_does_not_wait_for_a_teammate_that_waits_for_it) {
    enum { THREADS = 12 };
    int sum = 0;
    signal_count passed = {0};
#pragma omp parallel num_threads(THREADS)
    {
        bool is_late = omp_get_thread_num() == 1;
        if (is_late) await_count(&passed, THREADS - 1);
#pragma omp for reduction(+ : sum) schedule(static) nowait
        for (int i = 0; i < 100; i++) sum += i;
        if (!is_late) count_up(&passed);
    }
    CHECK_EQ(sum, 4950);
}

TEST(a_waiter_gets_a_lock_that_its_holder_keeps_taking_again) {
    omp_lock_t lock;
    _Atomic int served = 0;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(6)
    {
        omp_set_lock(&lock);
        served++;
        while (served < 6) {
            pause_microseconds(200);
            omp_unset_lock(&lock);
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
    }
    CHECK_EQ(served, 6);
}

static void skip_ordered_loops(int threads) {
    int last = -1;
#pragma omp parallel num_threads(threads)
    {
        if (omp_get_thread_num() == 1) {
            pause_microseconds(3000);
#pragma omp cancel parallel
        }
#pragma omp for ordered schedule(static, 2) nowait
        for (int i = 0; i < 60; i++) {
#pragma omp ordered
            {
                CHECK(i > last);
                last = i;
            }
        }
#pragma omp for ordered(1) schedule(static, 1) nowait
        for (int i = 0; i < 60; i++) {
#pragma omp ordered depend(sink : i - 1)
#pragma omp ordered depend(source)
        }
    }
    CHECK(last >= 57);
}

PROCESS_TEST(a_cancelling_thread_may_skip_static_ordered_loops, "OMP_CANCELLATION=true") {
    skip_ordered_loops(3);
    skip_ordered_loops(10);
}

#ifdef __clang__

PROCESS_TEST(no_task_runs_on_the_spot_without_throttling, "KMP_ENABLE_TASK_THROTTLING=false") {
    signal_count all_made = {0}, done = {0};
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        for (int i = 0; i < 2000; i++) {
#pragma omp task
            {
                await_count(&all_made, 1);
                count_up(&done);
            }
        }
        count_up(&all_made);
    }
    CHECK_EQ(count_of(&done), 2000);
}

PROCESS_TEST(every_task_runs_on_the_spot_without_tasking, "KMP_TASKING=0") {
#pragma omp parallel num_threads(2)
    {
        int ran = 0;
#pragma omp task shared(ran)
        ran = 1;
        CHECK_EQ(ran, 1);
    }
}

#else

TEST(gccs_dynamic_loops_rise) { check_rising_chunks(); }

TEAM_TEST(gccs_taskwait_and_taskyield_run_no_task_that_they_do_not_need) {
    signal_count done = {0};
#pragma omp parallel
#pragma omp single
    {
        pthread_mutex_lock(&mutex);
        for (int i = 0; i < 20; i++) {
#pragma omp task
#pragma omp task
            {
                pthread_mutex_lock(&mutex);
                count_up(&done);
                pthread_mutex_unlock(&mutex);
            }
        }
#pragma omp taskyield
#pragma omp taskwait
        pthread_mutex_unlock(&mutex);
    }
    CHECK_EQ(count_of(&done), 20);
}

#endif

static int depth_reached(int left) {
    int below = 0;
    if (!left) return 0;
#pragma omp task shared(below)
    below = depth_reached(left - 1);
    return below + 1;
}

TEST(tasks_outside_any_region_run_on_the_spot_at_any_depth) { CHECK_EQ(depth_reached(500), 500); }
