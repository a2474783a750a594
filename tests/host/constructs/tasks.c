// Tasks, in the ways that hold whether or not a task is deferred.
#include <omp.h>

#include "check.h"

enum { TASKS = 100 };

TEAM_TEST(tasks_finish_by_the_end_of_the_region) {
    int runs[TASKS] = {0};
#pragma omp parallel
#pragma omp for nowait
    for (int i = 0; i < TASKS; i++) {
#pragma omp task shared(runs)
        runs[i]++;
    }
    for (int i = 0; i < TASKS; i++) CHECK_EQ(runs[i], 1);
}

TEAM_TEST(tasks_finish_by_the_next_barrier) {
    int done[MAX_TEST_THREADS];
#pragma omp parallel
    for (int round = 0; round < 10; round++) {
        int me = omp_get_thread_num();
#pragma omp task shared(done)
        done[me] = round;
#pragma omp barrier
        for (int i = 0; i < omp_get_num_threads(); i++) CHECK_EQ(done[i], round);
#pragma omp barrier
    }
}

static int fibonacci(int n) {
    if (n < 2) return n;
    int a = 0, b = 0;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

TEAM_TEST(taskwait_waits_for_children) {
#pragma omp parallel
#pragma omp single
    CHECK_EQ(fibonacci(9), 34);
    CHECK_EQ(fibonacci(5), 5);
}

TEAM_TEST(taskgroup_waits_for_grandchildren) {
#pragma omp parallel
    {
        int done[10] = {0};
#pragma omp taskgroup
        for (int i = 0; i < 10; i++) {
#pragma omp task shared(done)
#pragma omp task shared(done)
            done[i] = 1;
        }
        for (int i = 0; i < 10; i++) CHECK(done[i]);
    }
}

TEAM_TEST(an_undeferred_task_ends_before_its_creator_goes_on) {
#pragma omp parallel
    {
        int runs = 0, me = omp_get_thread_num();
#pragma omp task if (runs > 0) shared(runs)
        runs += omp_get_thread_num() == me;
        CHECK_EQ(runs, 1);
    }
}

TEAM_TEST(descendants_of_a_final_task_are_final_and_included) {
#pragma omp parallel
    {
#pragma omp task final(1) mergeable
        {
            int in_final = 0;
#pragma omp task shared(in_final)
            in_final = omp_in_final();
            CHECK(in_final && omp_in_final());
        }
        CHECK(!omp_in_final());
    }
}

TEAM_TEST(an_untied_task_keeps_its_state_across_scheduling_points) {
    int steps = 0;
#pragma omp parallel
#pragma omp single
#pragma omp task untied shared(steps)
    for (int i = 0; i < 10; i++) {
#pragma omp taskyield
        CHECK_EQ(steps, i);
#pragma omp task shared(steps)
        steps++;
#pragma omp taskwait
    }
    CHECK_EQ(steps, 10);
}

TEAM_TEST(a_chain_of_dependences_runs_in_order) {
    int next = 0;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < TASKS; i++) {
#pragma omp task depend(inout : next) shared(next)
        CHECK_EQ(next++, i);
    }
    CHECK_EQ(next, TASKS);
}

TEAM_TEST(readers_come_between_the_writers_around_them) {
    int value = -1;
#pragma omp parallel
#pragma omp single
    for (int round = 0; round < 10; round++) {
#pragma omp task depend(out : value) shared(value)
        value = round;
        for (int i = 0; i < 5; i++) {
#pragma omp task depend(in : value) shared(value)
            CHECK_EQ(value, round);
        }
    }
}

TEAM_TEST(taskloop_runs_each_iteration_once_and_gives_lastprivate) {
    int runs[TASKS] = {0}, last = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop shared(runs) lastprivate(last)
        for (int i = 0; i < TASKS; i++) runs[last = i]++;
        CHECK_EQ(last, TASKS - 1);
#pragma omp taskloop shared(runs) grainsize(7) lastprivate(last)
        for (int i = TASKS - 1; i >= 0; i -= 3) runs[last = i]++;
        CHECK_EQ(last, 0);
        for (int i = 0; i < TASKS; i++) CHECK_EQ(runs[i], 1 + (i % 3 == 0));
    }
}

TEAM_TEST(taskloop_reduces) {
    int sum = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskloop reduction(+ : sum) num_tasks(9)
    for (int i = 1; i <= TASKS; i++) sum += i;
    CHECK_EQ(sum, 5050);
}

TEAM_TEST(tasks_join_the_reduction_of_their_taskgroup) {
#pragma omp parallel
    {
        int sum = 5, high = 0;
#pragma omp taskgroup task_reduction(+ : sum) task_reduction(max : high)
        for (int i = 1; i <= 10; i++) {
#pragma omp task in_reduction(+ : sum) in_reduction(max : high)
            {
                sum += i;
                high = i > high ? i : high;
            }
        }
        CHECK_EQ(sum, 60);
        CHECK_EQ(high, 10);
    }
}
