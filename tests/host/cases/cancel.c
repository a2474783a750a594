// Cancellation, and the use of a team after it. These cases need OMP_CANCELLATION=true.
#include <stdint.h>

#include "support.h"

// The constructs keep their meaning in the current team, whatever it has just cancelled.
static void check_team_is_sound(signal_count *iterations) {
    for (int loop = 1; loop <= 10; loop++) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 50; i++) count_up(iterations);
#pragma omp single
        CHECK_EQ(count_of(iterations), 50 * loop);
    }
}

static void await_cancellation_of_region(int canceller) {
#pragma omp parallel
    {
        if (omp_get_thread_num() == canceller) {
#pragma omp cancel parallel
        }
        for (int round = 0; omp_get_thread_num() % 2 == 0 || round < 3; round++) {
#pragma omp cancellation point parallel
            sched_yield();
        }
#pragma omp barrier
        CHECK(!"a thread passed a barrier that a cancelled thread never reached");
    }
}

TEAM_TEST(cancelling_a_region_frees_threads_at_barriers_and_cancellation_points) {
    CHECK(omp_get_cancellation());
    for (int canceller = 0; canceller < check_threads; canceller = next_member(canceller)) {
        await_cancellation_of_region(canceller);
        exercise_team(check_threads);
    }
}

TEAM_TEST(a_cancelled_region_leaves_its_nowait_constructs_behind) {
    for (int canceller = 0; canceller < check_threads; canceller = next_member(canceller)) {
        signal_count iterations = {0};
#pragma omp parallel
        {
#pragma omp cancel parallel if (omp_get_thread_num() == canceller)
            for (int loop = 0; loop < 10 + canceller % 8; loop++) {
#pragma omp for schedule(dynamic) nowait
                for (int i = 0; i < 50; i++) sched_yield();
#pragma omp single nowait
                sched_yield();
            }
#pragma omp barrier
        }
#pragma omp parallel
        check_team_is_sound(&iterations);
    }
}

// These loops are too long to finish, and have more chunks than 32 bits can count.
#define CANCEL_LOOP_CASE(name, ...)                                                                \
    TEAM_TEST(a_cancelled_##name##_loop_ends_and_the_team_goes_on) {                               \
        signal_count started[12] = {{0}}, iterations = {0};                                        \
        PRAGMA(omp parallel) {                                                                     \
            for (int loop = 0; loop < 12; loop++) {                                                \
                PRAGMA(omp for schedule(__VA_ARGS__))                                              \
                for (int64_t i = 0; i < (loop % 2 ? INT64_MAX / 2 : INT32_MAX); i++) {             \
                    if (count_up(&started[loop]) == 20) {                                          \
                        PRAGMA(omp cancel for)                                                     \
                    }                                                                              \
                    PRAGMA(omp cancellation point for)                                             \
                    sched_yield();                                                                 \
                }                                                                                  \
                CHECK(count_of(&started[loop]) >= 20);                                             \
            }                                                                                      \
            check_team_is_sound(&iterations);                                                      \
        }                                                                                          \
    }

CANCEL_LOOP_CASE(static, static)
CANCEL_LOOP_CASE(dynamic, dynamic)
CANCEL_LOOP_CASE(guided, guided)

TEAM_TEST(the_cancellation_of_a_loop_does_not_reach_the_next_region) {
    for (int round = 0; round < 4; round++) {
        signal_count ran = {0};
#pragma omp parallel
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (round % 2 == 0)
            count_up(&ran);
        }
        CHECK_EQ(count_of(&ran), round % 2 * 100);
    }
}

TEAM_TEST(cancelled_sections_end_and_the_team_goes_on) {
    signal_count iterations = {0};
#pragma omp parallel
    {
#pragma omp sections
        {
            {
#pragma omp cancel sections
                CHECK(!"the section went on");
            }
#pragma omp section
            for (;;) {
#pragma omp cancellation point sections
                sched_yield();
            }
        }
        check_team_is_sound(&iterations);
    }
}

TEAM_TEST(a_cancelled_taskgroup_drops_the_tasks_that_have_not_started) {
#pragma omp parallel
    {
        int order = 0, outside = 0;
#pragma omp taskgroup
        {
#pragma omp task shared(outside)
            outside++;
#pragma omp taskgroup
            {
#pragma omp task depend(out : order)
                {
#pragma omp cancel taskgroup
                }
                for (int i = 0; i < 10; i++) {
#pragma omp task depend(inout : order) shared(order)
                    order++;
                }
            }
#pragma omp task shared(order)
            order += 100;
        }
        CHECK_EQ(order, 100);
        CHECK_EQ(outside, 1);
    }
}

TEST(running_tasks_see_the_cancellation_of_their_taskgroup) {
    signal_count started = {0};
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup
    for (int i = 0; i < 3; i++) {
#pragma omp task
        {
            if (count_up(&started) == 3) {
#pragma omp cancel taskgroup
            }
            for (;;) {
#pragma omp cancellation point taskgroup
                sched_yield();
            }
        }
    }
    CHECK_EQ(count_of(&started), 3);
}

TEAM_TEST(cancelling_an_inner_region_leaves_the_outer_one_running) {
    signal_count iterations = {0};
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        await_cancellation_of_region(0);
#pragma omp cancellation point parallel
        check_team_is_sound(&iterations);
    }
    omp_set_max_active_levels(1);
    CHECK_EQ(count_of(&iterations), 500);
}

PROCESS_TEST(cancel_does_nothing_unless_cancellation_is_on, "OMP_CANCELLATION=false") {
    signal_count ran = {0};
#pragma omp parallel num_threads(3)
    {
#pragma omp cancel parallel
#pragma omp for
        for (int i = 0; i < 30; i++) {
#pragma omp cancel for
            count_up(&ran);
        }
    }
    CHECK_EQ(count_of(&ran), 30);
}
