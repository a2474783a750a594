// The affinity format, and the place routines.
#include <omp.h>

#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *captured(const char *format) {
    static _Thread_local char text[512];
    CHECK(omp_capture_affinity(text, sizeof text, format) < sizeof text);
    return text;
}

TEAM_TEST(fields_describe_the_calling_thread) {
#pragma omp parallel
    {
        char expected[128];
        snprintf(expected, sizeof expected, "%d/%d 1 0 0/1 %d %#lx", omp_get_thread_num(),
                 check_threads, getpid(), pthread_self());
        CHECK_TEXT(captured("%n/%N %L %a %t/%T %P %i"), expected);
        CHECK_TEXT(captured("%{thread_num}/%{num_threads} %{nesting_level} %{ancestor_tnum} "
                            "%{team_num}/%{num_teams} %{process_id} %{native_thread_id}"),
                   expected);
    }
}

TEST(fields_are_padded_as_asked) {
    CHECK_TEXT(captured("[%3N][%.3N][%0.3N][%0.4a]%%"), "[1  ][  1][001][-001]%");
}

TEST(wrong_fields_read_undefined) {
    CHECK_TEXT(captured("%q %{nothing} %99999999999999999999N %{host"),
               "undefined undefined undefined undefined");
    CHECK_TEXT(captured("100%"), "100undefined");
}

TEST(a_short_buffer_gets_the_start_and_the_full_length) {
    char text[4] = "???";
    CHECK_EQ(omp_capture_affinity(text, sizeof text, "a%.20N"), 21);
    CHECK_TEXT(text, "a  ");
    CHECK_EQ(omp_capture_affinity(NULL, 0, "%4000N"), 4000);
}

PROCESS_TEST(the_format_variable_stands_in_for_an_empty_format, "OMP_AFFINITY_FORMAT=level %L") {
    CHECK_TEXT(captured(NULL), "level 0");
    omp_set_affinity_format("size %N");
    CHECK_TEXT(captured(""), "size 1");
    char text[5];
    CHECK_EQ(omp_get_affinity_format(text, sizeof text), 7);
    CHECK_TEXT(text, "size");
}

SCENARIO(opens_regions_of_two_sizes) {
    for (int region = 0; region < 9; region++) {
#pragma omp parallel num_threads(region / 3 == 1 ? 2 : 3)
        CHECK(omp_in_parallel());
    }
}

TEST(affinity_is_displayed_only_when_it_changes) {
    struct outcome outcome = RUN_SCENARIO(opens_regions_of_two_sizes, "OMP_DISPLAY_AFFINITY=true",
                                          "OMP_AFFINITY_FORMAT=%N");
    CHECK_TEXT(outcome.output, "3\n3\n3\n2\n2\n3\n3\n3\n");
}

TEST(there_are_no_places_until_they_are_asked_for) {
    CHECK_EQ(omp_get_place_num(), -1);
    CHECK_EQ(omp_get_place_num_procs(-1), 0);
    CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_false);
}

PROCESS_TEST(only_gcc_hands_a_proc_bind_clause_down, "OMP_PROC_BIND=close") {
#ifdef __clang__
    omp_proc_bind_t inside = omp_proc_bind_close;
#else
    omp_proc_bind_t inside = omp_proc_bind_spread;
#endif
#pragma omp parallel num_threads(2) proc_bind(spread)
#pragma omp parallel
    CHECK_EQ(omp_get_proc_bind(), inside);
    CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_close);
}

PROCESS_TEST(a_bound_thread_runs_on_its_place, "OMP_PLACES=threads", "OMP_PROC_BIND=spread,close") {
    CHECK_EQ(omp_get_num_places(), omp_get_num_procs());
    CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_spread);
#pragma omp parallel num_threads(omp_get_num_places())
    {
        int place = omp_get_place_num(), cpu = -1, only = -1;
        CHECK_EQ(place, omp_get_thread_num());
        CHECK_EQ(omp_get_proc_bind(), omp_proc_bind_close);
        CHECK(omp_get_place_num_procs(place) == 1 && omp_get_partition_num_places() == 1);
        omp_get_place_proc_ids(place, &cpu);
        omp_get_partition_place_nums(&only);
        CHECK(cpu == sched_getcpu() && only == place);
        char expected[16];
        snprintf(expected, sizeof expected, "%d", cpu);
        CHECK_TEXT(captured("%A"), expected);
    }
}
