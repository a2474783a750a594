// Loops shared among teams and threads.
#include "device_check.h"

#include <limits.h>
#include <stdint.h>

enum { LENGTH = 300 };

static void check_each_ran_once(int *runs, int count) {
    for (int i = 0; i < LENGTH; i++) CHECK_EQ(runs[i], i < count);
    for (int i = 0; i < LENGTH; i++) runs[i] = 0;
}

DEVICE_TEST(a_combined_loop_runs_each_iteration_once_in_any_geometry) {
    static const int counts[] = {0, 1, 31, 33, 128, 129, LENGTH}, limits[] = {1, 5, 32, 70};
    int runs[LENGTH] = {0};
    for (int c = 0; c < 7; c++)
        for (int l = 0; l < 4; l++) {
            int count = counts[c], limit = limits[l], teams = 1 + (c + l) % 4;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(limit)
            for (int i = 0; i < count; i++) {
                CHECK_MODE(SPMD);
                CHECK_EQ(omp_get_num_teams(), teams);
                CHECK_EQ(omp_get_num_threads(), limit);
                runs[i]++;
            }
            check_each_ran_once(runs, count);
        }
}

#define CHECK_LOOP_TYPE(type, top)                                                                 \
    _Pragma("omp target teams distribute parallel for num_teams(3)") for (type i = (top);          \
                                                                          i > (top) - 3 * LENGTH;  \
                                                                          i -= 3) {                \
        CHECK_MODE(SPMD);                                                                          \
        runs[((top) - i) / 3]++;                                                                   \
    }                                                                                              \
    check_each_ran_once(runs, LENGTH)

DEVICE_TEST(loop_variables_of_every_type_reach_their_limits) {
    int runs[LENGTH] = {0};
    CHECK_LOOP_TYPE(int, INT_MAX);
    CHECK_LOOP_TYPE(unsigned, UINT_MAX);
    CHECK_LOOP_TYPE(int64_t, INT64_MAX);
    CHECK_LOOP_TYPE(uint64_t, UINT64_MAX);
}

DEVICE_TEST(chunks_go_round_the_teams_and_then_the_threads) {
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(4)                      \
    dist_schedule(static, 24) schedule(static, 2)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        CHECK_EQ(omp_get_team_num(), i / 24 % 3);
        CHECK_EQ(omp_get_thread_num(), i % 24 / 2 % 4);
    }
}

DEVICE_TEST(a_reduction_leaves_an_explicit_dist_schedule_alone) {
    int count = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(32)                     \
    dist_schedule(static, 32) reduction(+ : count)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        count += omp_get_team_num() == i / 32 % 3;
    }
    CHECK_EQ(count, LENGTH);
}

DEVICE_TEST(a_chunk_larger_than_the_loop_does_not_overflow) {
    int runs[LENGTH] = {0};
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(8)                      \
    dist_schedule(static, INT_MAX / 2) schedule(static, INT_MAX / 2)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        runs[i]++;
    }
    check_each_ran_once(runs, LENGTH);
}

DEVICE_TEST(distribute_alone_splits_evenly_and_keeps_the_last_value) {
    int owner[10], last = -1;
#pragma omp target teams distribute num_teams(4) lastprivate(last) map(last)
    for (int i = 0; i < 10; i++) {
        CHECK_MODE(CONVERTIBLE);
        owner[i] = omp_get_team_num();
        last = i;
    }
    static const int expected[] = {0, 0, 0, 1, 1, 1, 2, 2, 3, 3};
    for (int i = 0; i < 10; i++) CHECK_EQ(owner[i], expected[i]);
    CHECK_EQ(last, 9);
}

DEVICE_TEST(a_combined_loop_keeps_the_last_value) {
    int last = -1;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(40) lastprivate(last)   \
    map(last)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        last = 2 * i;
    }
    CHECK_EQ(last, 2 * (LENGTH - 1));
}

DEVICE_TEST(a_loop_of_teams_may_hold_a_loop_of_threads) {
    int runs[LENGTH] = {0};
#pragma omp target teams distribute num_teams(3) thread_limit(7)
    for (int row = 0; row < 10; row++) {
        int start = row * 30;
#pragma omp parallel for
        for (int i = 0; i < 30; i++) {
            CHECK_MODE(CONVERTIBLE);
            runs[start + i]++;
        }
    }
    check_each_ran_once(runs, LENGTH);
}

DEVICE_TEST(collapsed_loop_and_simd_constructs_cover_their_iterations) {
    int runs[LENGTH] = {0};
#pragma omp target teams loop collapse(2)
    for (int row = 0; row < 20; row++)
        for (int i = 0; i < 15; i++) runs[row * 15 + i]++;
    check_each_ran_once(runs, LENGTH);
#pragma omp target teams distribute simd num_teams(4)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        runs[i]++;
    }
    check_each_ran_once(runs, LENGTH);
}

DEVICE_TEST(teams_hand_out_their_chunks_dynamically) {
    int runs[LENGTH] = {0};
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(40) schedule(dynamic, 3)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        runs[i]++;
    }
    check_each_ran_once(runs, LENGTH);
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(40) schedule(guided)
    for (long i = 0; i < LENGTH; i++) runs[i]++;
    check_each_ran_once(runs, LENGTH);
}

DEVICE_TEST(threads_run_ahead_through_dynamic_loops_while_a_teammate_waits) {
    enum { LOOPS = 20 };
    int done = 0;
#pragma omp target parallel num_threads(4) map(done)
    {
        CHECK_MODE(SPMD);
        for (int seen = 0; omp_get_thread_num() == 0 && seen < LOOPS * 5;) {
#pragma omp atomic read
            seen = done;
        }
        for (int loop = 0; loop < LOOPS; loop++) {
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 5; i++) {
                CHECK(omp_get_thread_num() != 0);
#pragma omp atomic
                done++;
            }
        }
    }
    CHECK_EQ(done, LOOPS * 5);
}

DEVICE_TEST(the_runtime_schedule_is_the_one_that_was_set) {
#pragma omp target thread_limit(4)
    {
        omp_set_schedule(omp_sched_static, 3);
#pragma omp parallel for schedule(runtime)
        for (int i = 0; i < 50; i++) {
            CHECK_MODE(GENERIC);
            CHECK_EQ(omp_get_thread_num(), i / 3 % 4);
        }
    }
}

DEVICE_TEST(a_dynamic_loop_survives_another_in_a_nested_region) {
    int runs[LENGTH] = {0};
#pragma omp target parallel for num_threads(5) schedule(dynamic, 2)
    for (int row = 0; row < 30; row++) {
        CHECK_MODE(SPMD);
#pragma omp parallel for schedule(dynamic)
        for (int i = 0; i < 10; i++) runs[row * 10 + i]++;
    }
    check_each_ran_once(runs, LENGTH);
}

DEVICE_TEST(doacross_iterations_wait_for_their_sources) {
    int paths[8][8];
#pragma omp target parallel for num_threads(5) ordered(2)
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) {
            CHECK_MODE(SPMD);
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
            paths[i][j] = i && j ? paths[i - 1][j] + paths[i][j - 1] : 1;
#pragma omp ordered depend(source)
        }
    CHECK_EQ(paths[7][7], 3432);
}
