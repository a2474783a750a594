// single, sections, masked and master.
#include <omp.h>

#include "check.h"

enum { ROUNDS = 25 };

TEAM_TEST(single_runs_once_and_ends_in_a_barrier) {
    int runs[ROUNDS] = {0};
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp single
        runs[round]++;
        CHECK_EQ(runs[round], 1);
    }
}

TEAM_TEST(single_nowait_runs_once_in_region_after_region) {
    int runs[ROUNDS] = {0};
    for (int region = 1; region <= 3; region++) {
#pragma omp parallel
        for (int round = 0; round < ROUNDS; round++) {
#pragma omp single nowait
            runs[round]++;
        }
        for (int round = 0; round < ROUNDS; round++) CHECK_EQ(runs[round], region);
    }
}

TEAM_TEST(copyprivate_broadcasts_scalars_and_arrays) {
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        int scalar = -1, array[3] = {0};
#pragma omp single copyprivate(scalar, array)
        {
            scalar = round;
            array[2] = round + 1;
        }
        CHECK_EQ(scalar, round);
        CHECK_EQ(array[2], round + 1);
    }
}

// Atomic, or clang loads the counters of all sections ahead, which ThreadSanitizer calls a race.
static void count_run(int *runs) {
#pragma omp atomic
    ++*runs;
}

TEAM_TEST(each_section_runs_once_and_the_last_gives_lastprivate) {
    int runs[3] = {0}, last = 0;
#pragma omp parallel
    for (int round = 1; round <= ROUNDS; round++) {
#pragma omp sections lastprivate(last)
        {
#pragma omp section
            count_run(&runs[last = 0]);
#pragma omp section
            count_run(&runs[last = 1]);
#pragma omp section
            count_run(&runs[last = 2]);
        }
        CHECK_EQ(last, 2);
        for (int i = 0; i < 3; i++) CHECK_EQ(runs[i], round);
#pragma omp barrier
    }
}

TEAM_TEST(parallel_sections_reduce) {
    int sum = 0;
#pragma omp parallel sections reduction(+ : sum)
    {
#pragma omp section
        sum += 1;
#pragma omp section
        sum += 10;
    }
    CHECK_EQ(sum, 11);
}

TEAM_TEST(masked_and_master_run_on_the_primary_thread) {
    int runs = 0;
#pragma omp parallel
    {
#pragma omp masked
        runs += 1 + omp_get_thread_num();
#pragma omp master
        runs += 1 + omp_get_thread_num();
    }
    CHECK_EQ(runs, 2);
}

TEAM_TEST(a_filter_picks_its_thread_or_none) {
    for (int filter = 0; filter < 4; filter++) {
        int ran_on = -1, size = 0;
#pragma omp parallel
        {
#pragma omp masked filter(filter)
            ran_on = omp_get_thread_num();
#pragma omp single
            size = omp_get_num_threads();
        }
        CHECK_EQ(ran_on, filter < size ? filter : -1);
    }
}
