// Built with all four -fopenmp-assume options and -fopenmp-target-debug, and again without the
// last.
#include "device_check.h"

DEVICE_TEST(a_program_that_keeps_its_promises_runs) {
    int runs[500] = {0}, sum = 0;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 500; i++) {
        CHECK_MODE(SPMD);
        runs[i]++;
    }
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(2)
    for (int i = 0; i < 500; i++) sum += runs[i];
    CHECK_EQ(sum, 500);
#pragma omp target map(sum)
    {
        CHECK_MODE(GENERIC);
        omp_set_num_threads(5);
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
        for (int i = 0; i < 100; i++) {
#pragma omp task
            CHECK(omp_in_explicit_task());
            sum += omp_get_num_threads();
        }
    }
    CHECK_EQ(sum, 1000);
}

DEVICE_TEST(a_long_loop_gets_all_the_teams_that_it_needs) {
    enum { LENGTH = 3000 };
    char runs[LENGTH] = {0};
#pragma omp target teams distribute parallel for thread_limit(1)
    for (int i = 0; i < LENGTH; i++) {
        CHECK_MODE(SPMD);
        runs[i]++;
    }
    for (int i = 0; i < LENGTH; i++) CHECK_EQ(runs[i], 1);
}

#ifdef CHECKS_PROMISES
SCENARIO(changed_variable) {
#pragma omp target parallel num_threads(2)
    omp_set_num_threads(3);
}

SCENARIO(nested_region) {
#pragma omp target parallel num_threads(2)
#pragma omp parallel
    CHECK_MODE(SPMD);
}

SCENARIO(too_few_teams) {
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(4)
    for (int i = 0; i < 100; i++) CHECK_MODE(SPMD);
}

SCENARIO(too_few_threads) {
#pragma omp target parallel for num_threads(4)
    for (int i = 0; i < 100; i++) CHECK_MODE(SPMD);
}

static void check_broken(struct outcome outcome, const char *event, const char *option) {
    CHECK_CONTAINS(outcome.output, event);
    CHECK_CONTAINS(outcome.output, option);
    CHECK(outcome.status != 0);
}

TEST(a_broken_promise_stops_the_program_and_names_the_option) {
    check_broken(RUN_SCENARIO(changed_variable), "changed a control variable", "no-thread-state");
    check_broken(RUN_SCENARIO(nested_region), "opened a nested parallel region", "no-thread-state");
    check_broken(RUN_SCENARIO(too_few_teams), "needs 25 teams or threads", "oversubscription");
    check_broken(RUN_SCENARIO(too_few_threads), "needs 100 teams or threads", "oversubscription");
}
#endif
