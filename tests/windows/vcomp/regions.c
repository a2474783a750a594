#include "calls.h"

struct seen {
    _Atomic int members, in_parallel;
    _Atomic unsigned numbers;
};

static void look(struct seen *seen) {
    CHECK_EQ(_vcomp_get_thread_num(), omp_get_thread_num());
    seen->members++;
    seen->numbers |= 1U << omp_get_thread_num();
    seen->in_parallel = omp_in_parallel();
}

static int members_of_region(int condition) {
    struct seen seen = {0};
    _vcomp_fork(condition, 1, look, &seen);
    return seen.members;
}

TEAM_TEST(a_region_has_the_threads_that_were_set) {
    struct seen seen = {0};
    _vcomp_fork(true, 1, look, &seen);
    CHECK_EQ(seen.members, check_threads);
    CHECK_EQ(seen.numbers, (1U << check_threads) - 1);
    CHECK_EQ(omp_get_max_threads(), check_threads);
    CHECK_EQ(omp_get_num_threads(), 1);
    CHECK(!omp_in_parallel());
}

TEST(the_num_threads_clause_serves_one_region_even_a_serial_one) {
    omp_set_num_threads(2);
    _vcomp_set_num_threads(5);
    CHECK_EQ(omp_get_max_threads(), 2);
    CHECK_EQ(members_of_region(true), 5);
    CHECK_EQ(members_of_region(256), 2);
    _vcomp_set_num_threads(5);
    CHECK_EQ(members_of_region(false), 1);
    CHECK_EQ(members_of_region(true), 2);
}

static void check_five(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e) {
    CHECK_EQ(a + 2 * b + 3 * c + 4 * d + 5 * e, 55);
}

static void check_eleven(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f,
                         intptr_t g, intptr_t h, intptr_t i, intptr_t j, _Atomic int *calls) {
    check_five(a, b, c, d, e);
    check_five(f - 5, g - 5, h - 5, i - 5, j - 5);
    ++*calls;
}

static void check_six(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e,
                      _Atomic int *calls) {
    check_five(a, b, c, d, e);
    ++*calls;
}

TEAM_TEST(a_region_takes_any_number_of_variables) {
    _Atomic int calls = 0;
    _vcomp_fork(true, 5, check_five, 1LL, 2LL, 3LL, 4LL, 5LL);
    _vcomp_fork(true, 6, check_six, 1LL, 2LL, 3LL, 4LL, 5LL, &calls);
    _vcomp_fork(true, 11, check_eleven, 1LL, 2LL, 3LL, 4LL, 5LL, 6LL, 7LL, 8LL, 9LL, 10LL, &calls);
    CHECK_EQ(calls, 2 * check_threads);
}

static void open_inner(struct seen *seen) { fork_with(3, look, seen); }

TEST(a_region_of_one_thread_is_active_unless_its_condition_is_false) {
    struct seen lone = {0}, serial = {0}, in_lone = {0}, in_serial = {0};
    fork_with(1, look, &lone);
    _vcomp_fork(false, 1, look, &serial);
    fork_with(1, open_inner, &in_lone);
    _vcomp_fork(false, 1, open_inner, &in_serial);
    CHECK(lone.in_parallel && !serial.in_parallel);
    CHECK_EQ(in_lone.members, 1);
    CHECK_EQ(in_serial.members, 3);
}

TEST(regions_nest_only_when_asked_to) {
    for (int nested = 1; nested >= 0; nested--) {
        struct seen seen = {0};
        omp_set_nested(5 * nested);
        CHECK_EQ(omp_get_nested(), nested);
        fork_with(2, open_inner, &seen);
        CHECK_EQ(seen.members, nested ? 6 : 2);
    }
}

static DWORD WINAPI expect_five_then_set_seven(void *unused) {
    CHECK_EQ(members_of_region(true), 5);
    CHECK_EQ(omp_get_max_threads(), 5);
    CHECK(omp_get_nested());
    omp_set_num_threads(7);
    omp_set_nested(false);
    omp_set_dynamic(true);
    return unused != NULL;
}

TEST(the_controls_belong_to_the_whole_process) {
    omp_set_num_threads(5);
    omp_set_nested(true);
    WaitForSingleObject(CreateThread(NULL, 0, expect_five_then_set_seven, NULL, 0, NULL), INFINITE);
    CHECK_EQ(omp_get_max_threads(), 7);
    CHECK(!omp_get_nested() && omp_get_dynamic());
    omp_set_dynamic(false);
    CHECK_EQ(members_of_region(true), 7);
}

static void try_to_set(void) {
    omp_set_num_threads(9);
    CHECK_EQ(omp_get_max_threads(), 3);
}

TEST(a_change_inside_a_region_or_to_no_threads_is_ignored) {
    omp_set_num_threads(3);
    _vcomp_fork(true, 0, try_to_set);
    omp_set_num_threads(0);
    CHECK_EQ(omp_get_max_threads(), 3);
}

PROCESS_TEST(the_environment_sets_the_controls, "OMP_NUM_THREADS=5", "OMP_NESTED=TRUE") {
    CHECK_EQ(members_of_region(true), 5);
    CHECK(omp_get_nested());
}

TEST(the_clock_runs_and_there_is_a_processor) {
    double before = omp_get_wtime();
    Sleep(2);
    CHECK(omp_get_wtime() > before);
    CHECK(omp_get_wtick() > 0 && omp_get_num_procs() >= 1);
}

static void mark(int first, int bound, intptr_t step, intptr_t inclusive, _Atomic int *runs) {
    int limit = bound + (inclusive ? step > 0 ? 1 : -1 : 0);
    for (int i = first; step > 0 ? i < limit : i > limit; i += (int)step) runs[i]++;
}

TEAM_TEST(a_loop_that_the_compiler_parallelized_runs_each_iteration_once) {
    static const int loops[][3] = {{0, 40, 1}, {2, 41, 3}, {40, 1, -1}, {41, 2, -3},
                                   {5, 5, 1},  {5, 6, 1},  {9, 2, 1}};
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        for (int form = 0; form < 4; form++) {
            _Atomic int runs[64] = {0}, expected[64] = {0};
            intptr_t step = loops[i][2], inclusive = form & 1;
            mark(loops[i][0], loops[i][1], step, inclusive, expected);
            C2VectParallel(loops[i][0], loops[i][1], (int)step, (int)inclusive, check_threads,
                           form / 2, mark, 5, step, inclusive, runs);
            for (int j = 0; j < 64; j++) CHECK_EQ(runs[j], expected[j]);
        }
}
