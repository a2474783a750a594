// The parallel construct and the barrier.
#include <omp.h>

#include "check.h"

TEAM_TEST(each_member_of_a_team_has_its_own_number) {
    int seen[MAX_TEST_THREADS] = {0}, size = 0;
#pragma omp parallel
    {
        int me = omp_get_thread_num();
        CHECK(me >= 0 && me < omp_get_num_threads());
#pragma omp atomic
        seen[me]++;
        if (me == 0) size = omp_get_num_threads();
    }
    CHECK(size >= 1);
    for (int i = 0; i < MAX_TEST_THREADS; i++) CHECK_EQ(seen[i], i < size);
}

TEAM_TEST(a_false_if_clause_gives_an_inactive_team_of_one) {
    int runs = 0, level = omp_get_level();
#pragma omp parallel if (runs > 0)
    {
        runs++;
        CHECK_EQ(omp_get_num_threads(), 1);
        CHECK_EQ(omp_get_thread_num(), 0);
        CHECK_EQ(omp_get_level(), level + 1);
        CHECK(!omp_in_parallel());
    }
    CHECK_EQ(runs, 1);
    CHECK_EQ(omp_get_level(), level);
}

TEAM_TEST(num_threads_holds_for_one_region_only) {
    int before = 0, during = 0, after = 0;
#pragma omp parallel reduction(+ : before)
    before++;
#pragma omp parallel num_threads(1) reduction(+ : during)
    during++;
#pragma omp parallel reduction(+ : after)
    after++;
    CHECK_EQ(during, 1);
    CHECK_EQ(after, before);
}

TEAM_TEST(firstprivate_copies_and_shared_variables_reach_every_member) {
    int copied = 7, shared = 11;
#pragma omp parallel firstprivate(copied)
    {
        copied += omp_get_thread_num();
#pragma omp barrier
        CHECK_EQ(copied, 7 + omp_get_thread_num());
        CHECK_EQ(shared, 11);
    }
    CHECK_EQ(copied, 7);
}

// clang passes each captured variable as an argument, and these overflow the registers.
TEAM_TEST(a_region_captures_many_variables) {
    int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10;
    int k = 11, l = 12, m = 13, n = 14, o = 15, p = 16, q = 17, r = 18, s = 19, t = 20;
#pragma omp parallel
    CHECK_EQ(a + 2 * b + 3 * c + 4 * d + 5 * e, 55);
#pragma omp parallel
    CHECK_EQ(a + b + c + d + e + f + g - h, 20);
#pragma omp parallel
    CHECK_EQ(a - b + c - d + e - f + g - h + i - j + k - l + m - n + o - p + q - r + s * t, 371);
}

TEAM_TEST(a_barrier_publishes_what_was_written_before_it) {
    int slots[MAX_TEST_THREADS];
#pragma omp parallel
    for (int round = 0; round < 20; round++) {
        slots[omp_get_thread_num()] = round;
#pragma omp barrier
        for (int i = 0; i < omp_get_num_threads(); i++) CHECK_EQ(slots[i], round);
#pragma omp barrier
    }
}

TEAM_TEST(the_end_of_a_region_publishes_what_its_members_wrote) {
    int slots[MAX_TEST_THREADS], size = 0;
    for (int round = 0; round < 20; round++) {
#pragma omp parallel
        {
            slots[omp_get_thread_num()] = round;
            if (omp_get_thread_num() == 0) size = omp_get_num_threads();
        }
        for (int i = 0; i < size; i++) CHECK_EQ(slots[i], round);
    }
}

TEAM_TEST(an_inactive_nested_region_hides_and_restores_the_outer_one) {
#pragma omp parallel
    {
        int me = omp_get_thread_num(), size = omp_get_num_threads();
#pragma omp parallel num_threads(1)
        {
            CHECK_EQ(omp_get_thread_num(), 0);
            CHECK_EQ(omp_get_level(), 2);
            CHECK_EQ(omp_get_ancestor_thread_num(1), me);
            CHECK_EQ(omp_get_team_size(1), size);
#pragma omp barrier
        }
        CHECK_EQ(omp_get_thread_num(), me);
        CHECK_EQ(omp_get_num_threads(), size);
    }
}
