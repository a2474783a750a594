// The main thread and its workers.
#include "device_check.h"

#include <stdlib.h>

enum { WARP = 32, MOST_WORKERS = 1024 - WARP };

// Each thread writes before a barrier what its neighbour reads after it, and then all are counted.
static int count_team(int requested, int *cells) {
    int count = 0;
#pragma omp parallel num_threads(requested) reduction(+ : count)
    {
        int own = omp_get_thread_num(), next = (own + 1) % omp_get_num_threads();
        cells[own] = requested + own;
#pragma omp barrier
        count += cells[next] == requested + next;
    }
    return count;
}

static void check_thread_limit(int limit) {
    int cells[MOST_WORKERS], mains = 0;
#pragma omp target thread_limit(limit) map(alloc : cells) map(mains)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK_EQ(omp_get_thread_limit(), limit);
#pragma omp atomic
        mains++;
        CHECK_EQ(count_team(MOST_WORKERS + 1, cells), limit);
    }
    CHECK_EQ(mains, 1);
}

DEVICE_TEST(one_main_thread_leads_a_team_on_both_sides_of_every_warp_edge) {
    check_thread_limit(1);
    for (int edge = WARP; edge <= MOST_WORKERS; edge += WARP)
        for (int limit = edge - 1; limit <= edge + 1 && limit <= MOST_WORKERS; limit++)
            check_thread_limit(limit);
}

DEVICE_TEST(a_constant_thread_limit_is_met_exactly) {
    int cells[128];
#pragma omp target thread_limit(5) map(alloc : cells)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK_EQ(count_team(100, cells), 5);
    }
#pragma omp target thread_limit(128) map(alloc : cells)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK_EQ(count_team(128, cells), 128);
    }
}

DEVICE_TEST(num_threads_is_met_exactly_from_region_to_region) {
    int cells[100];
#pragma omp target thread_limit(100) map(alloc : cells)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        for (int threads = 1; threads <= 100; threads += threads % WARP > 28 ? 1 : 4)
            CHECK_EQ(count_team(threads, cells), threads);
    }
}

DEVICE_TEST(a_converted_kernel_meets_num_threads_and_runs_sequential_code_once) {
    int steps = 0, count = 0;
#pragma omp target teams num_teams(1) thread_limit(70) map(steps, count)
    for (int threads = 1; threads <= 70; threads += 23) {
        steps++;
#pragma omp parallel num_threads(threads)
        {
            CHECK_MODE(CONVERTIBLE);
            CHECK_EQ(omp_get_num_threads(), threads);
#pragma omp atomic
            count++;
#pragma omp barrier
            int seen;
#pragma omp atomic read
            seen = count;
            CHECK_EQ(seen, steps * (threads + 1) / 2);
        }
    }
    CHECK_EQ(steps, 4);
}

DEVICE_TEST(sequential_code_of_a_converted_kernel_reads_before_it_overwrites) {
    int counter = 0, sum = 0;
#pragma omp target teams num_teams(1) thread_limit(100) map(counter, sum)
    {
        while (counter < 20) sum += counter++;
#pragma omp parallel
        CHECK_MODE(CONVERTIBLE);
    }
    CHECK_EQ(sum, 190);
}

DEVICE_TEST(the_main_thread_can_enter_a_critical_region) {
    int entries = 0;
#pragma omp target map(entries)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
#pragma omp critical
        entries++;
    }
    CHECK_EQ(entries, 1);
}

DEVICE_TEST(a_false_if_clause_leaves_one_thread_of_an_spmd_kernel) {
    int runs = 0, active = rand() < 0;
#pragma omp target teams num_teams(1) thread_limit(40) map(runs)
#pragma omp parallel if (active)
    {
        CHECK_EQ(omp_get_level(), 1);
        CHECK(!omp_in_parallel());
#pragma omp atomic
        runs++;
    }
    CHECK_EQ(runs, 1);
}

// clang-format off
#define TIMES_10(X, p)                                                                             \
    X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) X(p##5) X(p##6) X(p##7) X(p##8) X(p##9)
// clang-format on
#define TIMES_50(X, p)                                                                             \
    TIMES_10(X, p##0) TIMES_10(X, p##1) TIMES_10(X, p##2) TIMES_10(X, p##3) TIMES_10(X, p##4)
#define TIMES_100(X) TIMES_50(X, 1) TIMES_50(X, 2)
#define TIMES_150(X) TIMES_100(X) TIMES_50(X, 3)
#define DECLARE(n) int v##n = n;
#define VERIFY(n) wrong += v##n != (n);

DEVICE_TEST(a_region_captures_any_number_of_variables) {
    TIMES_150(DECLARE)
    int wrong = 0;
#pragma omp target thread_limit(3) map(wrong)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
#pragma omp parallel reduction(+ : wrong)
        {
            TIMES_150(VERIFY)
        }
    }
#pragma omp target parallel num_threads(3) reduction(+ : wrong)
    {
        CHECK_MODE(SPMD);
        TIMES_100(VERIFY)
    }
    CHECK_EQ(wrong, 0);
}
