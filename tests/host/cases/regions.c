// Teams on the host: their sizes, nesting, control variables and threadprivate data.
#include "support.h"

TEAM_TEST(a_team_has_the_size_that_was_asked_for) {
#pragma omp parallel
    {
        CHECK_EQ(omp_get_num_threads(), check_threads);
        CHECK_EQ(omp_in_parallel(), check_threads > 1);
        CHECK_EQ(omp_get_active_level(), check_threads > 1);
    }
    CHECK_EQ(omp_get_max_threads(), check_threads);
}

TEST(a_cached_team_grows_and_shrinks) {
    for (int round = 0; round < 60; round++) {
        int size = 1 + round * 7 % 19;
        CHECK_EQ(members_of_team(size), size);
        exercise_team(size);
    }
}

TEST(a_team_larger_than_any_barrier_radix_works) { exercise_team(70); }

// clang pushes num_threads beforehand, and a serialized region must use it up.
TEST(num_threads_of_a_serialized_region_does_not_reach_the_next) {
    int members = 0;
    omp_set_num_threads(2);
#pragma omp parallel num_threads(5) if (members > 0)
    members++;
#pragma omp parallel reduction(+ : members)
    members++;
    CHECK_EQ(members, 3);
}

TEAM_TEST(nested_teams_know_their_ancestors) {
    int leaves = 0;
    omp_set_max_active_levels(3);
#pragma omp parallel reduction(+ : leaves)
    {
        int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2) reduction(+ : leaves)
        {
            int middle = omp_get_thread_num();
#pragma omp parallel num_threads(1 + middle) reduction(+ : leaves)
            {
                leaves++;
                CHECK_EQ(omp_get_level(), 3);
                CHECK_EQ(omp_get_active_level(), (check_threads > 1) + 1 + middle);
                CHECK_EQ(omp_get_ancestor_thread_num(1), outer);
                CHECK_EQ(omp_get_ancestor_thread_num(2), middle);
                CHECK_EQ(omp_get_team_size(0), 1);
                CHECK_EQ(omp_get_team_size(1), check_threads);
                CHECK_EQ(omp_get_team_size(4), -1);
                CHECK_EQ(omp_get_ancestor_thread_num(-1), -1);
            }
        }
    }
    omp_set_max_active_levels(1);
    CHECK_EQ(leaves, 3 * check_threads);
}

TEST(regions_past_the_maximum_of_active_levels_have_one_thread) {
    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
    CHECK_EQ(members_of_team(3), 1);
#pragma omp parallel num_threads(1)
    CHECK_EQ(members_of_team(3), 3);
    omp_set_max_active_levels(0);
    CHECK_EQ(members_of_team(3), 1);
    omp_set_max_active_levels(1);
}

TEAM_TEST(a_task_opens_a_team_with_tasks_of_its_own) {
    omp_set_max_active_levels(2);
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 6; i++) {
#pragma omp task
        {
            int inner = 0;
#pragma omp parallel num_threads(2)
#pragma omp task shared(inner)
#pragma omp atomic
            inner++;
            CHECK_EQ(inner, 2);
        }
    }
    omp_set_max_active_levels(1);
}

PROCESS_TEST(a_list_of_team_sizes_goes_by_level, "OMP_NUM_THREADS=3,2") {
#pragma omp parallel
    {
        CHECK_EQ(omp_get_num_threads(), 3);
#pragma omp parallel
        {
            CHECK_EQ(omp_get_num_threads(), 2);
            CHECK_EQ(omp_get_max_threads(), 2);
        }
    }
}

PROCESS_TEST(the_thread_limit_covers_nested_teams, "OMP_THREAD_LIMIT=5",
             "OMP_MAX_ACTIVE_LEVELS=2") {
    CHECK_EQ(members_of_team(9), 5);
    for (int round = 0; round < 3; round++) {
        signal_count busy = {0}, teams = {0};
#pragma omp parallel num_threads(3)
#pragma omp parallel num_threads(3)
        {
            count_up(&busy);
#pragma omp masked
            count_up(&teams);
            await_count(&teams, 3);
        }
        CHECK(count_of(&busy) >= 4 && count_of(&busy) <= 5);
    }
}

TEAM_TEST(control_variables_are_inherited_and_then_private) {
    omp_set_schedule(omp_sched_guided, 9);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel
        {
            omp_sched_t kind;
            int chunk, mine = 20 + omp_get_thread_num();
            omp_get_schedule(&kind, &chunk);
            CHECK(kind == omp_sched_guided && chunk == 9);
            CHECK_EQ(omp_get_max_threads(), check_threads);
            omp_set_num_threads(mine);
            omp_set_schedule(omp_sched_dynamic, 2);
#pragma omp barrier
            CHECK_EQ(omp_get_max_threads(), mine);
        }
    }
    CHECK_EQ(omp_get_max_threads(), check_threads);
}

TEAM_TEST(a_task_keeps_the_control_variables_of_the_moment_it_was_made) {
#pragma omp parallel
    for (int i = 10; i < 40; i++) {
        omp_set_num_threads(i);
#pragma omp task if (i % 3)
        {
            CHECK_EQ(omp_get_max_threads(), i);
            omp_set_num_threads(99);
#pragma omp task
            CHECK_EQ(omp_get_max_threads(), 99);
        }
        CHECK_EQ(omp_get_max_threads(), i);
    }
}

static int own_value;
#pragma omp threadprivate(own_value)

TEAM_TEST(copyin_gives_each_member_the_primary_threads_value) {
    for (int round = 0; round < 5; round++) {
        own_value = round;
#pragma omp parallel copyin(own_value)
        {
            CHECK_EQ(own_value, round);
            own_value = -1;
        }
    }
}

// The specification promises less, but programs rely on this.
static void *keep_threadprivate_data(void *index) {
    int base = 100 * *(int *)index;
#pragma omp parallel num_threads(6)
    own_value = base + omp_get_thread_num();
    for (int size = 1; size <= 7; size++) {
        CHECK_EQ(members_of_team(size), size);
#pragma omp parallel num_threads(6)
        CHECK_EQ(own_value, base + omp_get_thread_num());
    }
    return NULL;
}

TEST(threadprivate_data_survives_teams_of_other_sizes) { keep_threadprivate_data(&(int){1}); }

TEST(threadprivate_data_survives_the_regions_of_other_application_threads) {
    run_in_threads(3, keep_threadprivate_data);
}

TEST(threadprivate_data_survives_nested_regions) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(4)
    own_value = omp_get_thread_num();
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() != 0) own_value = -1;
#pragma omp parallel num_threads(4)
    CHECK_EQ(own_value, omp_get_thread_num());
    omp_set_max_active_levels(1);
}

static long descend(int depth) {
    if (depth == 0) return omp_get_level();
    long level = 0;
#pragma omp parallel num_threads(2)
#pragma omp masked
    level = descend(depth - 1);
    return level;
}

TEST(regions_nest_a_thousand_deep) {
    omp_set_max_active_levels(12);
    CHECK_EQ(descend(1000), 1000);
    omp_set_max_active_levels(1);
}

static void *run_dynamic_loops(void *index) {
    CHECK_EQ(omp_get_level(), 0);
    for (int round = 0; round < 60; round++) {
        long sum = 0;
        int trips = 50 + round;
#pragma omp parallel num_threads(1 + (round + *(int *)index) % 5) reduction(+ : sum)
        for (int loop = 0; loop < 3; loop++) {
#pragma omp for schedule(dynamic) nowait
            for (long i = 0; i < trips; i++) sum += i;
        }
        CHECK_EQ(sum, 3 * trips * (trips - 1) / 2);
    }
    return NULL;
}

TEST(application_threads_run_dynamic_loops_at_once_in_teams_of_changing_size) {
    run_in_threads(4, run_dynamic_loops);
}

TEST(a_thread_started_inside_a_region_is_outside_it) {
#pragma omp parallel num_threads(2)
#pragma omp single
    run_in_threads(1, run_dynamic_loops);
}
