// teams, distribute and target on the host.
#include <stdio.h>

#include "support.h"

#ifdef __clang__
TEAM_TEST(the_teams_of_a_league_run_at_the_same_time) {
    signal_count met = {0};
    int seen[MAX_TEST_THREADS] = {0}, wanted = check_threads;
#pragma omp teams num_teams(wanted)
    {
        seen[omp_get_team_num()]++;
        count_up(&met);
        await_count(&met, omp_get_num_teams());
    }
    for (int i = 0; i < MAX_TEST_THREADS; i++) CHECK_EQ(seen[i], i < wanted);
    CHECK(omp_get_num_teams() == 1 && omp_get_team_num() == 0);
}
#endif

static void check_initial_thread(void) {
    CHECK_EQ(omp_get_level(), 0);
    CHECK_EQ(omp_get_thread_num(), 0);
    CHECK_EQ(omp_get_num_threads(), 1);
}

TEAM_TEST(each_team_is_a_contention_group_with_its_own_limit) {
    int limit = check_threads;
#pragma omp teams num_teams(3) thread_limit(limit)
    {
        int team = omp_get_team_num();
        check_initial_thread();
#pragma omp parallel num_threads(limit + 12)
        {
            CHECK_EQ(omp_get_num_threads(), limit);
            CHECK_EQ(omp_get_thread_limit(), limit);
            CHECK_EQ(omp_get_level(), 1);
#pragma omp task
            CHECK_EQ(omp_get_team_num(), team);
        }
    }
    CHECK_EQ(members_of_team(10), 10);
}

TEAM_TEST(distribute_covers_its_range_and_reduces_over_the_league) {
    int runs[203] = {0}, sum = 0, last = 0, teams = check_threads;
#pragma omp teams distribute num_teams(teams) dist_schedule(static, 4) reduction(+ : sum)
    for (int i = 0; i < 203; i++) {
        CHECK_EQ(omp_get_team_num(), i / 4 % omp_get_num_teams());
        sum += ++runs[i];
    }
#pragma omp teams distribute parallel for num_teams(teams) thread_limit(2) reduction(+ : sum)      \
    lastprivate(last)
    for (int i = 0; i < 203; i++) sum += ++runs[last = i];
#pragma omp teams distribute parallel for num_teams(teams) thread_limit(3) schedule(dynamic, 3)    \
    dist_schedule(static, 20) reduction(+ : sum)
    for (long i = 202; i >= 0; i--) sum += ++runs[i];
    CHECK_EQ(sum, 203 * 6);
    CHECK_EQ(last, 202);
}

#ifdef __clang__
PROCESS_TEST(the_teams_of_a_large_league_share_the_cpus_out, "OMP_NUM_THREADS=8") {
#pragma omp teams num_teams(1024) thread_limit(256)
    {
#pragma omp parallel
        CHECK(omp_get_num_threads() <= 1 + omp_get_num_procs() / 1024);
        if (omp_get_team_num() == 0) {
#pragma omp parallel num_threads(3)
            CHECK_EQ(omp_get_num_threads(), 3);
        }
    }
    CHECK_EQ(omp_get_max_threads(), 8);
}
#endif

PROCESS_TEST(settings_give_a_league_its_shape, "OMP_NUM_TEAMS=3", "OMP_TEAMS_THREAD_LIMIT=2") {
#pragma omp teams
#pragma omp parallel num_threads(5)
    CHECK(omp_get_num_teams() == 3 && omp_get_num_threads() == 2);
    omp_set_num_teams(2);
#pragma omp teams
    CHECK_EQ(omp_get_num_teams(), 2);
}

TEAM_TEST(a_target_region_on_the_host_works_on_copies_of_firstprivate_data) {
    int array[4] = {1, 2, 3, 4}, scalar = 5, sum = 0;
#pragma omp target firstprivate(array) map(from : sum)
    {
        sum = array[3] + scalar + omp_is_initial_device();
        array[3] = scalar = 0;
    }
    CHECK(sum == 10 && array[3] == 4 && scalar == 5);
}

TEAM_TEST(target_tasks_on_the_host_honour_their_dependences) {
    int value = 0;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 10; i++) {
        int step[1] = {i};
#pragma omp target nowait depend(inout : value) map(tofrom : value) firstprivate(step)
        value = value * 2 + step[0];
#pragma omp task depend(inout : value)
        value -= i - 1;
    }
    CHECK_EQ(value, 1023);
}

SCENARIO(returns_before_its_target_tasks) {
    static int turn;
    for (int i = 0; i < 3; i++) {
#pragma omp target nowait depend(inout : turn) map(tofrom : turn)
        {
            pause_microseconds(5000);
            printf("%d", ++turn);
        }
    }
}

PROCESS_TEST(target_tasks_are_finished_before_the_process_exits) {
    CHECK_TEXT(RUN_SCENARIO(returns_before_its_target_tasks).output, "123");
}

TEAM_TEST(target_teams_on_the_host_cover_their_range) {
    int sum = 0, teams = check_threads;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(2) reduction(+ : sum)
    for (int i = 1; i <= 100; i++) sum += i;
    CHECK_EQ(sum, 5050);
}

SCENARIO(error_directives) {
#pragma omp error at(execution) severity(warning) message("mind the gap")
#pragma omp parallel num_threads(3)
#pragma omp masked filter(1)
    {
#pragma omp error at(execution) severity(fatal) message("no way on")
    }
}

PROCESS_TEST(the_error_directive_warns_or_ends_the_program) {
    struct outcome outcome = RUN_SCENARIO(error_directives);
    CHECK_CONTAINS(outcome.output, "mind the gap");
    CHECK_CONTAINS(outcome.output, "no way on");
    CHECK(outcome.status != 0);
}
