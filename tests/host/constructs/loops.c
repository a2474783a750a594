// Worksharing loops: schedules, integer types and clauses.
#include <limits.h>
#include <omp.h>
#include <stdint.h>

#include "check.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

enum { TRIPS = 301 };

// Every iteration runs once, at trip counts below, at and above the size of the team.
#define SCHEDULE_CASE(name, ...)                                                                   \
    TEAM_TEST(name##_runs_each_iteration_once) {                                                   \
        int runs[TRIPS] = {0}, last = -1;                                                          \
        PRAGMA(omp parallel)                                                                       \
        for (int trips = 1; trips <= TRIPS; trips = trips < 4 ? trips + 1 : trips * 4 + 1) {       \
            PRAGMA(omp for schedule(__VA_ARGS__) lastprivate(last))                                \
            for (int i = 0; i < trips; i++) runs[last = i]++;                                      \
            PRAGMA(omp single) {                                                                   \
                CHECK_EQ(last, trips - 1);                                                         \
                for (int i = 0; i < TRIPS; i++) CHECK_EQ(runs[i], i < trips);                      \
                for (int i = 0; i < trips; i++) runs[i] = 0;                                       \
            }                                                                                      \
        }                                                                                          \
    }

SCHEDULE_CASE(static_schedule, static)
SCHEDULE_CASE(static_schedule_with_chunks, static, 3)
SCHEDULE_CASE(dynamic_schedule, dynamic)
SCHEDULE_CASE(dynamic_schedule_with_chunks, nonmonotonic : dynamic, 7)
SCHEDULE_CASE(monotonic_dynamic_schedule, monotonic : dynamic, 2)
SCHEDULE_CASE(guided_schedule, guided)
SCHEDULE_CASE(monotonic_guided_schedule, monotonic : guided, 5)
SCHEDULE_CASE(auto_schedule, auto)
SCHEDULE_CASE(runtime_schedule, runtime)
SCHEDULE_CASE(simd_modifier, simd : static, 6)

// The loop is compared with the same loop run by one thread.
#define CHECK_LOOP(header, ...)                                                                    \
    do {                                                                                           \
        uint64_t sum = 0, count = 0;                                                               \
        PRAGMA(omp parallel for schedule(__VA_ARGS__) reduction(+ : sum, count))                   \
        header sum += (uint64_t)i * (uint64_t)i + (uint64_t)i, count++;                            \
        header sum -= (uint64_t)i * (uint64_t)i + (uint64_t)i, count--;                            \
        CHECK_EQ(count, 0);                                                                        \
        CHECK_EQ(sum, 0);                                                                          \
    } while (0)

// The bounds are variables, since GCC picks the signed entry points for constants that fit.
#define RISING_CASE(name, type, maximum)                                                           \
    static void name##_rises(type high) {                                                          \
        CHECK_LOOP(for (type i = high - 99; i < high; i++), dynamic, 4);                           \
        CHECK_LOOP(for (type i = high - 99; i < high; i += 3), guided);                            \
        if ((uint64_t)check_threads > (uint64_t)high)                                              \
            return; /* GCC divides in the loop's type. */                                          \
        CHECK_LOOP(for (type i = high - 99; i < high; i++), static);                               \
    }                                                                                              \
    TEAM_TEST(loops_reach_the_top_of_##name) { name##_rises(maximum); }

#define FALLING_CASE(name, type, minimum)                                                          \
    static void name##_falls(type low) {                                                           \
        CHECK_LOOP(for (type i = low + 99; i > low; i--), dynamic, 4);                             \
        CHECK_LOOP(for (type i = low + 99; i > low; i -= 3), runtime);                             \
    }                                                                                              \
    TEAM_TEST(loops_reach_the_bottom_of_##name) { name##_falls(minimum); }

RISING_CASE(signed_char, signed char, SCHAR_MAX)
RISING_CASE(unsigned_short, unsigned short, USHRT_MAX)
RISING_CASE(int32, int32_t, INT32_MAX)
RISING_CASE(uint32, uint32_t, UINT32_MAX)
RISING_CASE(int64, int64_t, INT64_MAX)
RISING_CASE(uint64, unsigned long long, UINT64_MAX)

// GCC 12 describes a falling loop of a narrower unsigned type as an empty rising one.
FALLING_CASE(signed_char, signed char, SCHAR_MIN)
FALLING_CASE(int32, int32_t, INT32_MIN)
FALLING_CASE(int64, int64_t, INT64_MIN)
FALLING_CASE(uint64, unsigned long long, 0)

static void run_empty_loops(int none) {
    CHECK_LOOP(for (int i = 0; i < none; i++), static);
    CHECK_LOOP(for (int i = 5; i < none; i++), dynamic);
    CHECK_LOOP(for (long i = -5; i > none; i--), guided);
}

TEAM_TEST(an_empty_loop_runs_nothing) { run_empty_loops(omp_get_thread_num()); }

TEAM_TEST(a_huge_step_or_chunk_does_not_overflow) {
    CHECK_LOOP(for (int64_t i = 0; i < INT64_MAX / 2; i += INT64_MAX / 16), dynamic, 100);
    CHECK_LOOP(for (int64_t i = 0; i > INT64_MIN / 2; i -= INT64_MAX / 16), guided, 3);
    CHECK_LOOP(for (int i = 0; i < 50; i++), dynamic, INT_MAX);
    CHECK_LOOP(for (int i = 0; i < 50; i++), guided, INT_MAX);
}

TEAM_TEST(a_loop_over_pointers_visits_each_element) {
    int values[TRIPS] = {0};
#pragma omp parallel for schedule(dynamic, 5)
    for (int *value = values; value < values + TRIPS; value++) ++*value;
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(values[i], 1);
}

TEAM_TEST(static_chunks_go_round_the_team_in_order) {
#pragma omp parallel for schedule(static, 4)
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(omp_get_thread_num(), i / 4 % omp_get_num_threads());
}

TEAM_TEST(a_static_split_gives_the_remainder_to_the_first_threads) {
#pragma omp parallel
    {
        int count = 0, size = omp_get_num_threads();
#pragma omp for schedule(static)
        for (int i = 0; i < TRIPS; i++) count++;
        CHECK_EQ(count, TRIPS / size + (omp_get_thread_num() < TRIPS % size));
    }
}

TEAM_TEST(a_dynamic_chunk_stays_on_one_thread) {
    int owner[TRIPS];
#pragma omp parallel for schedule(dynamic, 8)
    for (int i = 0; i < TRIPS; i++) owner[i] = omp_get_thread_num();
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(owner[i], owner[i - i % 8]);
}

TEAM_TEST(a_monotonic_schedule_never_goes_back) {
#pragma omp parallel
    {
        int previous = -1;
#pragma omp for schedule(monotonic : dynamic)
        for (int i = 0; i < TRIPS; i++) {
            CHECK(i > previous);
            previous = i;
        }
    }
}

TEAM_TEST(collapsed_loops_cover_a_rectangle_and_a_triangle) {
    int cells[9][11] = {{0}};
#pragma omp parallel
    {
#pragma omp for collapse(2) schedule(dynamic, 3)
        for (int i = 0; i < 9; i++)
            for (int j = 0; j < 11; j++) cells[i][j]++;
#pragma omp for collapse(2)
        for (int i = 0; i < 9; i++)
            for (int j = 0; j < i; j++) cells[i][j]++;
    }
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 11; j++) CHECK_EQ(cells[i][j], 1 + (j < i));
}

TEAM_TEST(consecutive_nowait_loops_do_not_mix) {
    enum { LOOPS = 20 };
    int sums[LOOPS] = {0};
#pragma omp parallel
    for (int loop = 0; loop < LOOPS; loop++) {
#pragma omp for schedule(dynamic) nowait
        for (int i = 1; i <= 2 * loop; i++) {
#pragma omp atomic
            sums[loop] += i;
        }
    }
    for (int loop = 0; loop < LOOPS; loop++) CHECK_EQ(sums[loop], loop * (2 * loop + 1));
}

static void add_orphaned(int *sum) {
#pragma omp for schedule(dynamic, 2)
    for (int i = 1; i <= 20; i++) {
#pragma omp atomic
        *sum += i;
    }
}

TEAM_TEST(an_orphaned_loop_binds_to_the_region_around_its_caller) {
    int sum = 0;
    add_orphaned(&sum);
    CHECK_EQ(sum, 210);
#pragma omp parallel
    add_orphaned(&sum);
    CHECK_EQ(sum, 420);
}

TEAM_TEST(a_nested_region_leaves_the_outer_dynamic_loop_alone) {
    int sum = 0;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 12; i++) {
#pragma omp parallel num_threads(1)
        add_orphaned(&sum);
    }
    CHECK_EQ(sum, 12 * 210);
}

// Only some iterations enter the ordered region, which must not hold up the others.
#define ORDERED_CASE(name, type, ...)                                                              \
    TEAM_TEST(ordered_regions_run_in_sequence_under_##name) {                                      \
        type next = 0, end = 60;                                                                   \
        PRAGMA(omp parallel for ordered schedule(__VA_ARGS__))                                     \
        for (type i = 0; i < end; i++) {                                                           \
            if (i % 5 > 2) continue;                                                               \
            PRAGMA(omp ordered) {                                                                  \
                CHECK_EQ(i, next);                                                                 \
                next += i % 5 == 2 ? 3 : 1;                                                        \
            }                                                                                      \
        }                                                                                          \
        CHECK_EQ(next, 60);                                                                        \
    }

ORDERED_CASE(static_schedule, int, static)
ORDERED_CASE(static_chunks, unsigned long long, static, 2)
ORDERED_CASE(dynamic_schedule, long, dynamic)
ORDERED_CASE(dynamic_chunks, unsigned long long, dynamic, 4)
ORDERED_CASE(guided_schedule, unsigned, guided)
ORDERED_CASE(runtime_schedule, int, runtime)

TEAM_TEST(linear_variables_follow_the_iteration) {
    int position = 5;
#pragma omp parallel for schedule(dynamic, 3) linear(position : 2)
    for (int i = 0; i < 40; i++) {
        CHECK_EQ(position, 5 + 2 * i);
        position += 2;
    }
    CHECK_EQ(position, 85);
}
