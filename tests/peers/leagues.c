// The teams construct on the host.
#include "support.h"

#ifndef __clang__

TEST(teams_run_in_turn_on_the_calling_thread_with_all_its_threads) {
    int next = 0, threads = omp_get_max_threads();
    pthread_t caller = pthread_self();
#pragma omp teams num_teams(20)
    {
        CHECK_EQ(omp_get_team_num(), next++);
        CHECK(pthread_equal(pthread_self(), caller));
#pragma omp parallel
        CHECK_EQ(omp_get_num_threads(), threads);
    }
    CHECK_EQ(next, 20);
}

TEST(a_league_has_three_teams_by_default) {
    int teams = 0;
#pragma omp teams
    teams++;
    CHECK_EQ(teams, 3);
}

#else

static void meet_the_other_teams(signal_count *met) {
    count_up(met);
    while (count_of(met) < omp_get_num_teams()) pause_microseconds(2000);
}

PROCESS_TEST(the_teams_of_a_large_league_may_wait_for_each_other, "KMP_WARNINGS=0") {
    signal_count met = {0};
    int sum = 0;
#pragma omp teams num_teams(40) reduction(+ : sum)
    {
        meet_the_other_teams(&met);
        sum += omp_get_team_num() + 1;
    }
    CHECK_EQ(sum, count_of(&met) * (count_of(&met) + 1) / 2);
}

PROCESS_TEST(a_setting_limits_the_threads_of_a_whole_league, "KMP_TEAMS_THREAD_LIMIT=6",
             "OMP_NUM_THREADS=8", "KMP_WARNINGS=0") {
#pragma omp teams num_teams(9)
    CHECK_EQ(omp_get_num_teams(), 6);
#pragma omp teams num_teams(2) thread_limit(5)
#pragma omp parallel
    CHECK_EQ(omp_get_num_threads(), 3);
}

static void check_places_of_two_teams(int second) {
    if (omp_get_num_places() != 4) SKIP("needs CPU 0");
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
    CHECK_EQ(omp_get_place_num(), omp_get_team_num() * second);
}

#define FOUR_PLACES "OMP_PLACES={0},{0},{0},{0}", "OMP_PROC_BIND=close", "KMP_TEAMS_THREAD_LIMIT=2"

PROCESS_TEST(teams_spread_over_the_places, FOUR_PLACES) { check_places_of_two_teams(2); }

PROCESS_TEST(a_setting_keeps_teams_close, FOUR_PLACES, "KMP_TEAMS_PROC_BIND=close") {
    check_places_of_two_teams(1);
}

PROCESS_TEST(a_setting_keeps_teams_in_one_place, FOUR_PLACES, "KMP_TEAMS_PROC_BIND=primary") {
    check_places_of_two_teams(0);
}

#endif
