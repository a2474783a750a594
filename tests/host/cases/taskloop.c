// How taskloop cuts its range into tasks.
#include <limits.h>
#include <string.h>

#include "support.h"

enum { TRIPS = 1000 };

// `position` is each iteration's place in its task, counted by a firstprivate variable.
static int count_tasks(const int *position, int smallest, int largest) {
    int tasks = 0;
    for (int i = 0; i < TRIPS; i++) {
        if (i + 1 < TRIPS && position[i + 1] != 0) continue;
        CHECK(position[i] + 1 >= smallest && position[i] + 1 <= largest);
        tasks++;
    }
    return tasks;
}

TEAM_TEST(tasks_hold_between_one_and_two_grains) {
    int position[TRIPS], next = 0;
#pragma omp parallel
#pragma omp single
    for (int grain = 1; grain < TRIPS; grain = 3 * grain + 1) {
#pragma omp taskloop grainsize(grain) firstprivate(next)
        for (int i = 0; i < TRIPS; i++) position[i] = next++;
        count_tasks(position, grain, 2 * grain - 1);
    }
}

TEAM_TEST(num_tasks_makes_that_many_but_no_more_than_the_iterations) {
    int position[TRIPS], next = 0;
#pragma omp parallel
#pragma omp single
    for (int tasks = 1; tasks < 5 * TRIPS; tasks = 3 * tasks + 1) {
#pragma omp taskloop num_tasks(tasks) firstprivate(next)
        for (int i = 0; i < TRIPS; i++) position[i] = next++;
        CHECK_EQ(count_tasks(position, 1, TRIPS), tasks < TRIPS ? tasks : TRIPS);
    }
}

TEAM_TEST(a_taskloop_of_many_tasks_reaches_every_thread) {
    signal_count met = {0};
    int has_joined[MAX_TEST_THREADS] = {0};
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(1)
    for (int i = 0; i < 20 * TRIPS; i++) {
        if (!has_joined[omp_get_thread_num()]++) count_up(&met);
        await_count(&met, check_threads);
    }
    CHECK_EQ(count_of(&met), check_threads);
}

static __attribute__((noinline)) void fill_without_group(int *cells, int value) {
    int copied[16];
    for (int i = 0; i < 16; i++) copied[i] = value;
#pragma omp taskloop nogroup grainsize(2) firstprivate(copied)
    for (int i = 0; i < 100; i++) cells[i] = copied[i % 16];
#pragma omp taskloop nogroup grainsize(2)
    for (int i = 100; i < 200; i++) cells[i] = value;
}

TEAM_TEST(nogroup_tasks_outlive_the_frame_that_made_them_and_are_its_children) {
    int cells[4][200] = {{0}};
#pragma omp parallel
#pragma omp single
    {
        for (int row = 0; row < 4; row++) fill_without_group(cells[row], row + 1);
#pragma omp taskwait
        for (int row = 0; row < 4; row++)
            for (int i = 0; i < 200; i++) CHECK_EQ(cells[row][i], row + 1);
    }
}

TEAM_TEST(taskloop_waits_for_the_tasks_that_its_iterations_make) {
#pragma omp parallel
    {
        signal_count ran = {0};
#pragma omp taskloop shared(ran) untied
        for (int i = 0; i < 50; i++) {
#pragma omp task shared(ran)
            count_up(&ran);
        }
        CHECK_EQ(count_of(&ran), 50);
    }
}

TEAM_TEST(an_undeferred_taskloop_stays_on_its_thread_and_a_final_one_is_final) {
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp taskloop if (0) nogroup num_tasks(5)
        for (int i = 0; i < 20; i++) CHECK_EQ(omp_get_thread_num(), me);
#pragma omp taskloop final(1)
        for (int i = 0; i < 20; i++) CHECK(omp_in_final());
    }
}

static void check_taskloop_edges(unsigned long long top, long bottom, unsigned none) {
    int count = 0;
#pragma omp taskloop reduction(+ : count) grainsize(7)
    for (unsigned long long i = top - 100; i < top; i++) count++;
#pragma omp taskloop reduction(+ : count) num_tasks(7)
    for (unsigned long long i = top; i > top - 100; i -= 2) count++;
#pragma omp taskloop reduction(+ : count)
    for (long i = bottom + 99; i > bottom; i -= 3) count++;
#pragma omp taskloop reduction(+ : count)
    for (unsigned i = 0; i < none; i++) count++;
#pragma omp taskloop reduction(+ : count) collapse(2)
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 3; j++) count++;
    CHECK_EQ(count, 100 + 50 + 33 + 15);
}

TEAM_TEST(taskloop_reaches_the_ends_of_its_type_and_may_be_empty) {
#pragma omp parallel
#pragma omp single
    check_taskloop_edges(ULLONG_MAX, LONG_MIN, 0);
    check_taskloop_edges(ULLONG_MAX, LONG_MIN, 0);
}
