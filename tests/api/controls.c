// The routines that set and report control variables, and where a thread stands.
#include <omp.h>

#include "check.h"

#include <limits.h>
#include <pthread.h>
#include <time.h>

PROCESS_TEST(a_list_of_thread_counts_follows_the_nesting, "OMP_NUM_THREADS=3,2") {
    CHECK_EQ(omp_get_max_threads(), 3);
    CHECK(omp_get_nested());
#pragma omp parallel
    {
        int outer = omp_get_thread_num();
        CHECK_EQ(omp_get_max_threads(), 2);
#pragma omp parallel if (0)
#pragma omp parallel
        {
            CHECK(omp_get_level() == 3 && omp_get_active_level() == 2 && omp_in_parallel());
            const int sizes[] = {-1, 1, 3, 1, 2, -1};
            const int numbers[] = {-1, 0, outer, 0, omp_get_thread_num(), -1};
            for (int level = -1; level <= 4; level++) {
                CHECK_EQ(omp_get_team_size(level), sizes[level + 1]);
                CHECK_EQ(omp_get_ancestor_thread_num(level), numbers[level + 1]);
            }
        }
    }
}

TEAM_TEST(a_task_changes_only_its_own_variables) {
#pragma omp parallel
    {
#pragma omp task
        {
            CHECK(omp_in_explicit_task() && !omp_in_final());
            omp_set_num_threads(77);
            omp_set_dynamic(5);
            omp_set_default_device(9);
#pragma omp task final(1)
            CHECK(omp_in_final() && omp_get_max_threads() == 77 && omp_get_dynamic() == 1 &&
                  omp_get_default_device() == 9);
        }
#pragma omp taskwait
        CHECK(!omp_in_explicit_task() && !omp_get_dynamic() && omp_get_default_device() == 0);
        CHECK_EQ(omp_get_max_threads(), check_threads);
    }
}

PROCESS_TEST(values_out_of_range_are_limited_or_ignored, "KMP_WARNINGS=0") {
    omp_set_num_threads(-4);
    CHECK_EQ(omp_get_max_threads(), 1);
    omp_set_max_active_levels(INT_MAX);
    omp_set_max_active_levels(-1);
    CHECK_EQ(omp_get_max_active_levels(), omp_get_supported_active_levels());
    omp_set_nested(0);
    CHECK_EQ(omp_get_max_active_levels(), 1);
    omp_set_num_teams(3);
    omp_set_num_teams(-1);
    CHECK_EQ(omp_get_max_teams(), 3);
    CHECK_EQ(omp_get_thread_limit(), INT_MAX);
}

static void check_schedule(omp_sched_t expected_kind, int expected_chunk) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    CHECK_EQ(kind, expected_kind);
    CHECK_EQ(chunk, expected_chunk);
}

PROCESS_TEST(the_schedule_is_read_back, "OMP_SCHEDULE=guided,7", "KMP_WARNINGS=0") {
    check_schedule(omp_sched_guided, 7);
    omp_set_schedule(omp_sched_dynamic | omp_sched_monotonic, -3);
    check_schedule(omp_sched_dynamic | omp_sched_monotonic, 1);
    omp_set_schedule(omp_sched_static, 0);
    omp_set_schedule((omp_sched_t)55, 4);
    check_schedule(omp_sched_static, 0);
}

PROCESS_TEST(settings_are_reported, "OMP_THREAD_LIMIT=5", "OMP_CANCELLATION=true",
             "OMP_NUM_TEAMS=6", "OMP_TEAMS_THREAD_LIMIT=4", "OMP_MAX_TASK_PRIORITY=9") {
    CHECK(omp_get_thread_limit() == 5 && omp_get_cancellation() &&
          omp_get_max_task_priority() == 9);
    CHECK(omp_get_max_teams() == 6 && omp_get_teams_thread_limit() == 4);
}

static void *ask_from_a_new_thread(void *unused) {
    CHECK(omp_get_thread_num() == 0 && omp_get_num_threads() == 1 && omp_get_level() == 0);
    CHECK(omp_get_team_num() == 0 && omp_get_num_teams() == 1 && !omp_in_final());
    return unused;
}

TEAM_TEST(a_thread_of_the_program_is_in_no_region) {
#pragma omp parallel
    {
        pthread_t thread;
        CHECK_EQ(pthread_create(&thread, NULL, ask_from_a_new_thread, NULL), 0);
        pthread_join(thread, NULL);
    }
}

TEST(the_clock_counts_seconds) {
    double start = omp_get_wtime();
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    CHECK(omp_get_wtime() - start >= 0.002 - omp_get_wtick());
    CHECK(omp_get_wtick() > 0 && omp_get_wtick() < 0.1);
}

TEAM_TEST(a_pause_is_refused_inside_a_region_and_survived_outside) {
    for (omp_pause_resource_t kind = omp_pause_soft; kind <= omp_pause_hard; kind++) {
        int threads = 0;
        omp_set_num_threads(check_threads);
#pragma omp parallel reduction(+ : threads)
        threads += omp_pause_resource_all(kind) != 0;
        CHECK_EQ(threads, check_threads);
        CHECK_EQ(omp_pause_resource(kind, omp_get_initial_device()), 0);
    }
    CHECK(omp_pause_resource(omp_pause_soft, 7) != 0);
}

static int kept;
#pragma omp threadprivate(kept)

PROCESS_TEST(a_soft_pause_keeps_threadprivate_data_but_for_gccs_programs) {
#pragma omp parallel num_threads(2)
    kept = 1;
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
#pragma omp parallel num_threads(2)
#ifdef __clang__
    CHECK_EQ(kept, 1);
#else
    CHECK_EQ(kept, omp_get_thread_num() == 0);
#endif
}

SCENARIO(displays_the_environment) { omp_display_env(0); }

TEST(the_environment_is_displayed_on_request) {
    CHECK_CONTAINS(RUN_SCENARIO(displays_the_environment).output,
                   "OPENMP DISPLAY ENVIRONMENT BEGIN");
}

SCENARIO(meets_error_directives) {
#pragma omp error at(execution) severity(warning) message("mind the gap")
#pragma omp error at(execution) severity(fatal) message("100%s wrong")
}

TEST(the_error_directive_warns_or_ends_the_program) {
    struct outcome outcome = RUN_SCENARIO(meets_error_directives);
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "mind the gap");
    CHECK_CONTAINS(outcome.output, "100%s wrong");
}
