// Loops whose threads are out of step, doacross loops and scans.
#include <stdint.h>

#include "support.h"

enum { TRIPS = 400 };

TEAM_TEST(the_range_of_a_thread_that_has_not_arrived_is_taken_by_others) {
    for (int late = 0; late < check_threads && check_threads > 1; late = next_member(late)) {
        signal_count done = {0};
        int last = -1;
#pragma omp parallel
        {
            if (omp_get_thread_num() == late) await_count(&done, TRIPS);
#pragma omp for schedule(nonmonotonic : dynamic) lastprivate(last)
            for (int i = 0; i < TRIPS; i++) {
                last = i;
                count_up(&done);
            }
        }
        CHECK_EQ(count_of(&done), TRIPS);
        CHECK_EQ(last, TRIPS - 1);
    }
}

// Compilers copy lastprivate out after a thread's final chunk, so that must be the loop's last.
TEAM_TEST(whoever_gets_the_last_chunk_gets_nothing_after_it) {
    for (int slow = 0; slow < TRIPS; slow += 57) {
        long last = -1;
#pragma omp parallel for schedule(dynamic, 2) lastprivate(last)
        for (long i = 0; i < TRIPS; i++) {
            if (i == slow) pause_microseconds(500);
            last = i;
        }
        CHECK_EQ(last, TRIPS - 1);
    }
}

TEAM_TEST(short_nowait_loops_in_a_row_lose_no_last_iteration) {
    const int rounds = check_threads > 8 ? 100 : 3000;
    int length = 5 * check_threads, count = 0, lasts = 0;
#pragma omp parallel reduction(+ : count, lasts)
    for (int round = 0; round < rounds; round++) {
#pragma omp for schedule(nonmonotonic : dynamic) nowait
        for (int i = 0; i < length; i++) {
            count++;
            lasts += i == length - 1;
        }
    }
    CHECK_EQ(lasts, rounds);
    CHECK_EQ(count, rounds * length);
}

TEAM_TEST(a_thread_runs_any_number_of_nowait_constructs_ahead_of_its_team) {
    enum { ROUNDS = 150 };
    signal_count finished = {0};
    int count = 0;
#pragma omp parallel reduction(+ : count)
    {
        if (omp_get_thread_num() != check_threads - 1) await_count(&finished, 1);
        for (int round = 0; round < ROUNDS; round++) {
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < 100; i++) count++;
#pragma omp for schedule(guided) nowait
            for (int i = 0; i < 10; i++) count++;
#pragma omp single nowait
            count++;
#pragma omp sections nowait
            {
                count++;
            }
        }
        count_up(&finished);
    }
    CHECK_EQ(count, ROUNDS * 112);
}

TEAM_TEST(ordered_nowait_loops_overlap_and_keep_their_own_order) {
    int next[12] = {0};
#pragma omp parallel
    for (int loop = 0; loop < 12; loop++) {
#pragma omp for ordered schedule(dynamic) nowait
        for (int i = 0; i < loop; i++) {
#pragma omp ordered
            CHECK_EQ(next[loop]++, i);
        }
    }
    for (int loop = 0; loop < 12; loop++) CHECK_EQ(next[loop], loop);
}

TEAM_TEST(a_runtime_schedule_follows_omp_set_schedule) {
    for (unsigned kind = omp_sched_static; kind <= omp_sched_auto; kind++) {
        for (int chunk = 0; chunk <= 5; chunk += 5) {
            int owner[TRIPS], count = 0;
            omp_set_schedule((omp_sched_t)kind, chunk);
#pragma omp parallel for schedule(runtime) reduction(+ : count)
            for (int i = 0; i < TRIPS; i++) {
                owner[i] = omp_get_thread_num();
                count++;
            }
            CHECK_EQ(count, TRIPS);
            for (int i = 0; i < TRIPS && chunk; i++) {
                if (kind == omp_sched_static) CHECK_EQ(owner[i], i / chunk % check_threads);
                if (kind == omp_sched_dynamic) CHECK_EQ(owner[i], owner[i - i % chunk]);
            }
        }
    }
}

// With constant bounds and no other clause GCC opens the region and the loop in one call.
#define CHECK_COMBINED(...)                                                                        \
    do {                                                                                           \
        int runs[TRIPS] = {0};                                                                     \
        PRAGMA(omp parallel for schedule(__VA_ARGS__))                                             \
        for (int i = TRIPS - 1; i >= 0; i -= 2) runs[i]++;                                         \
        for (int i = 0; i < TRIPS; i++) CHECK_EQ(runs[i], i % 2);                                  \
    } while (0)

TEAM_TEST(combined_parallel_loops_run_each_iteration_once) {
    CHECK_COMBINED(dynamic, 3);
    CHECK_COMBINED(monotonic : dynamic);
    CHECK_COMBINED(guided, 2);
    CHECK_COMBINED(monotonic : guided);
    CHECK_COMBINED(runtime);
    CHECK_COMBINED(monotonic : runtime);
    CHECK_COMBINED(nonmonotonic : runtime);
}

#define DOACROSS_CASE(name, type, ...)                                                             \
    TEAM_TEST(a_doacross_wavefront_holds_under_##name) {                                           \
        type size = 12;                                                                            \
        long paths[12][12];                                                                        \
        for (type i = 0; i < size; i++) paths[i][0] = paths[0][i] = 1;                             \
        PRAGMA(omp parallel for ordered(2) __VA_ARGS__)                                            \
        for (type i = 1; i < size; i++) {                                                          \
            for (type j = 1; j < size; j++) {                                                      \
                PRAGMA(omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1))                \
                paths[i][j] = paths[i - 1][j] + paths[i][j - 1];                                   \
                PRAGMA(omp ordered depend(source))                                                 \
            }                                                                                      \
        }                                                                                          \
        CHECK_EQ(paths[11][11], 705432);                                                           \
    }

DOACROSS_CASE(static_schedule, int, schedule(static))
DOACROSS_CASE(static_chunks, long, schedule(static, 1))
DOACROSS_CASE(dynamic_schedule, unsigned long long, schedule(dynamic, 2))
DOACROSS_CASE(guided_schedule, int, schedule(guided))
DOACROSS_CASE(runtime_schedule, int, schedule(runtime))

TEAM_TEST(doacross_loops_follow_one_another_without_waiting) {
    int chains[10][64] = {{0}};
#pragma omp parallel
    for (int loop = 0; loop < 10; loop++) {
#pragma omp for ordered(1) schedule(dynamic) nowait
        for (int i = 3; i < 64; i += 3) {
#pragma omp ordered depend(sink : i - 3)
            chains[loop][i] = chains[loop][i - 3] + 1;
#pragma omp ordered depend(source)
        }
    }
    for (int loop = 0; loop < 10; loop++) CHECK_EQ(chains[loop][63], 21);
}

// The first iteration is slow, so that the other threads run dry before its thread does.
TEAM_TEST(a_dynamic_doacross_loop_gives_each_thread_rising_iterations) {
    signal_count done = {0};
#pragma omp parallel
    {
        int last = -1, others_share = omp_get_num_threads() > 1 ? 900 : 0;
#pragma omp for ordered(1) schedule(dynamic)
        for (int i = 0; i < 1000; i++) {
            CHECK(i > last);
            last = i;
            if (i == 0) await_count(&done, others_share);
            count_up(&done);
#pragma omp ordered depend(source)
        }
    }
}

TEAM_TEST(a_wavefront_of_many_short_rows_keeps_its_order) {
    enum { ROWS = 700, COLUMNS = 3 };
    int depth[ROWS + 1][COLUMNS + 1] = {{0}};
#pragma omp parallel for ordered(2) schedule(static, 1)
    for (int row = 1; row <= ROWS; row++) {
        for (int column = 1; column <= COLUMNS; column++) {
#pragma omp ordered depend(sink : row - 1, column) depend(sink : row, column - 1)
            int above = depth[row - 1][column], before = depth[row][column - 1];
            depth[row][column] = 1 + (above > before ? above : before);
            CHECK_EQ(depth[row][column], row + column - 1);
#pragma omp ordered depend(source)
        }
    }
}

TEAM_TEST(scans_give_inclusive_and_exclusive_prefix_sums) {
    int inclusive[TRIPS], exclusive[TRIPS], up_to = 0, before = 0;
#pragma omp parallel for reduction(inscan, + : up_to)
    for (int i = 0; i < TRIPS; i++) {
        up_to += i;
#pragma omp scan inclusive(up_to)
        inclusive[i] = up_to;
    }
#pragma omp parallel for reduction(inscan, + : before)
    for (int i = 0; i < TRIPS; i++) {
        exclusive[i] = before;
#pragma omp scan exclusive(before)
        before += i;
    }
    for (int i = 0; i < TRIPS; i++) {
        CHECK_EQ(inclusive[i], i * (i + 1) / 2);
        CHECK_EQ(exclusive[i], i * (i - 1) / 2);
    }
}

TEAM_TEST(the_loop_construct_shares_out_its_iterations) {
    int sum = 0;
#pragma omp parallel loop reduction(+ : sum)
    for (int i = 0; i < 100; i++) sum += i;
    CHECK_EQ(sum, 4950);
}

// The last thread consumes what the others produce, and so comes to their loop only after its end.
TEST(a_dynamic_loop_ends_without_its_last_thread_after_the_team_has_changed_size) {
    enum { ITEMS = 200 };
    for (int round = 0; round < 6; round++) {
        signal_count produced = {0};
#pragma omp parallel num_threads(2 + round % 3)
        {
            if (omp_get_thread_num() == omp_get_num_threads() - 1) await_count(&produced, ITEMS);
#pragma omp for schedule(dynamic) nowait
            for (int i = 0; i < ITEMS; i++) count_up(&produced);
        }
        CHECK_EQ(count_of(&produced), ITEMS);
    }
}
