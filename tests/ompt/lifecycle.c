// How a tool is found, started and ended. This program has none of its own.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

#define WITH_TOOL "OMP_TOOL_LIBRARIES=" TOOL
#define STARTS "start(202111,Heddle) "
#define BEGINS STARTS "initialize(0) +initial +task(1/1) +worker "
#define ENDS "-worker -task(1/0) -initial finalize "

SCENARIO(one_region) {
    CHECK_EQ(members_of_team(2), 2);
    printf("control:%d ", omp_control_tool(1, 0, NULL));
}

TEST(a_tool_lives_from_the_first_construct_until_exit) {
    CHECK_TEXT(RUN_SCENARIO(one_region, WITH_TOOL).output, BEGINS "control:-1 " ENDS);
}

TEST(a_loaded_tool_needs_no_setting) {
    CHECK_TEXT(RUN_SCENARIO(one_region, "LD_PRELOAD=" TOOL).output, BEGINS "control:-1 " ENDS);
}

TEST(no_tool_starts_when_tools_are_disabled) {
    CHECK_TEXT(RUN_SCENARIO(one_region, WITH_TOOL, "LD_PRELOAD=" TOOL, "OMP_TOOL=Disabled").output,
               "control:-2 ");
}

TEST(a_tool_that_fails_to_initialize_hears_nothing) {
    CHECK_TEXT(RUN_SCENARIO(one_region, WITH_TOOL, "TOOL_ACT=fail").output,
               STARTS "initialize(0) control:-2 ");
}

#define SEARCH "OMP_TOOL_LIBRARIES=/no/such.so::libm.so.6:" TOOL ":" TOOL, "TOOL_ACT=decline once"

TEST(the_search_goes_on_until_a_tool_accepts) {
    CHECK_TEXT(RUN_SCENARIO(one_region, SEARCH).output, STARTS BEGINS "control:-1 " ENDS);
}

TEST(the_search_is_logged_on_request) {
    struct outcome logged = RUN_SCENARIO(one_region, SEARCH, "OMP_TOOL_VERBOSE_INIT=STDERR");
    CHECK_CONTAINS(logged.output, "the program has no ompt_start_tool\n");
    CHECK_CONTAINS(logged.output, "/no/such.so cannot be loaded");
    CHECK_CONTAINS(logged.output, "libm.so.6 has no ompt_start_tool\n");
    CHECK_CONTAINS(logged.output, TOOL " declines\n");
    CHECK_CONTAINS(logged.output, TOOL " has started\n");
    CHECK_CONTAINS(RUN_SCENARIO(one_region, "OMP_TOOL_VERBOSE_INIT=/dev/stdout").output,
                   "no tool\n");
    struct outcome refused = RUN_SCENARIO(one_region, "OMP_TOOL_VERBOSE_INIT=/no/such/file");
    CHECK_CONTAINS(refused.output, "cannot write /no/such/file");
    CHECK_EQ(refused.status, 0);
}

SCENARIO(finalized_early) {
    CHECK_EQ(members_of_team(2), 2);
    void (*finalize_now)(void) = dlsym(dlopen(TOOL, RTLD_NOW), "finalize_now");
    finalize_now();
    finalize_now();
    exercise_team(3);
    printf("control:%d ", omp_control_tool(1, 0, NULL));
}

TEST(a_tool_may_finalize_itself_and_the_program_goes_on) {
    CHECK_TEXT(RUN_SCENARIO(finalized_early, WITH_TOOL).output, BEGINS ENDS "control:-2 ");
}

SCENARIO(stopped_by_a_pause) {
    CHECK_EQ(members_of_team(2), 2);
    CHECK(omp_pause_resource(omp_pause_stop_tool, omp_get_initial_device()) != 0);
    printf("refused ");
    CHECK_EQ(omp_pause_resource_all(omp_pause_stop_tool), 0);
    exercise_team(3);
    printf("control:%d ", omp_control_tool(1, 0, NULL));
}

TEST(a_pause_of_all_devices_may_stop_the_tool) {
    CHECK_TEXT(RUN_SCENARIO(stopped_by_a_pause, WITH_TOOL).output,
               BEGINS "refused " ENDS "control:-2 ");
    CHECK_TEXT(RUN_SCENARIO(stopped_by_a_pause, "OMP_TOOL=enabled").output, "refused control:-2 ");
}

static int (*const queries[])(void) = {
    omp_get_thread_num,   omp_get_num_threads, omp_in_parallel,    omp_get_level,
    omp_get_active_level, omp_get_num_procs,   omp_get_team_num,   omp_in_final,
    omp_get_cancellation, omp_get_max_teams,   omp_get_num_places, omp_get_num_devices,
    omp_is_initial_device};

SCENARIO(one_query) {
    queries[strtol(getenv("QUERY"), NULL, 10)]();
    printf("asked ");
}

TEST(any_routine_starts_the_tool) {
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        char query[16];
        snprintf(query, sizeof query, "QUERY=%zu", i);
        CHECK_CONTAINS(
            RUN_SCENARIO(one_query, i % 2 ? WITH_TOOL : "LD_PRELOAD=" TOOL, query).output,
            "initialize(0) +initial +task(1/1) asked ");
    }
}

SCENARIO(exit_in_region) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) exit(3);
}

TEST(exit_inside_a_region_only_finalizes) {
    struct outcome outcome = RUN_SCENARIO(exit_in_region, WITH_TOOL);
    CHECK_TEXT(outcome.output, BEGINS "finalize ");
    CHECK_EQ(outcome.status, 3);
}

static void *use_openmp(void *unused) {
    CHECK_EQ(members_of_team(2), 2);
    return unused;
}

SCENARIO(another_thread) { join_thread(start_thread(use_openmp, NULL)); }

TEST(a_thread_of_the_program_ends_with_its_workers) {
    CHECK_TEXT(RUN_SCENARIO(another_thread, WITH_TOOL).output,
               BEGINS "-task(1/0) -worker -initial finalize ");
}
