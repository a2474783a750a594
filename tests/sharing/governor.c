// The number of threads that the governor settles on, and what its trials cost.
#include "check.h"
#include "machine.h"

#define MACHINE(...)                                                                               \
    (struct simulation) {                                                                          \
        .machine = {.meeting_ns = 500, __VA_ARGS__ }                                               \
    }

TEST(idle_cpus_and_long_steps_get_no_trial) {
    struct simulation idle = MACHINE(.cpus = 8, .team = 8, .work_ns = 400 * MICROSECOND);
    struct run run = simulate(&idle, SECOND);
    CHECK_EQ(run.trials, 0);
    CHECK_EQ(run.threads, 8);
}

TEST(a_short_program_on_idle_cpus_gets_no_trial) {
    struct simulation idle = MACHINE(.cpus = 2, .team = 2, .work_ns = 15 * MICROSECOND);
    CHECK_EQ(simulate(&idle, 100 * MILLISECOND).trials, 0);
    struct run later = simulate(&idle, SECOND);
    CHECK(later.trials > 0 && later.threads == 2 && later.percent_of_best <= 102);
}

TEST(tiny_steps_go_to_one_thread_and_come_back_when_they_grow) {
    struct simulation idle = MACHINE(.cpus = 4, .team = 4, .work_ns = 100);
    CHECK_EQ(simulate(&idle, 50 * MILLISECOND).threads, 1);
    idle.machine.work_ns = 200 * MICROSECOND;
    CHECK_EQ(simulate(&idle, 100 * MILLISECOND).threads, 4);
}

TEST(a_full_machine_gets_one_thread_until_the_others_leave) {
    for (int hides_load = 0; hides_load < 2; hides_load++) {
        struct simulation full = MACHINE(.cpus = 2, .team = 2, .busy_programs = 1,
                                         .hides_load = hides_load, .work_ns = 20 * MICROSECOND);
        CHECK_EQ(simulate(&full, 50 * MILLISECOND).threads, 1);
        struct run run = simulate(&full, 900 * MILLISECOND);
        CHECK(run.threads == 1 && run.percent_of_best <= 102);
        CHECK(hides_load ? run.trials > 0 : run.trials == 0);
        full.machine.busy_programs = 0;
        CHECK_EQ(simulate(&full, hides_load ? SECOND : 30 * MILLISECOND).threads, 2);
    }
}

TEST(a_few_busy_cpus_of_many_cost_half_of_the_threads_and_no_more) {
    struct simulation large =
        MACHINE(.cpus = 64, .team = 64, .busy_programs = 3, .work_ns = 600 * MICROSECOND);
    CHECK_EQ(simulate(&large, SECOND).threads, 32);
    struct run run = simulate(&large, 2 * SECOND);
    CHECK(run.threads == 32 && run.percent_of_best <= 103);
}

TEST(a_team_larger_than_the_machine_gets_a_thread_for_each_cpu) {
    struct simulation small = MACHINE(.cpus = 4, .team = 16, .work_ns = 100 * MICROSECOND);
    CHECK_EQ(simulate(&small, SECOND).threads, 4);
}

TEST(a_trial_that_meets_a_slow_phase_is_soon_repeated) {
    struct simulation full =
        MACHINE(.cpus = 2, .team = 2, .busy_programs = 1, .work_ns = 20 * MICROSECOND);
    while (!simulate(&full, 1).trials) continue;
    full.machine.work_ns = 3 * MILLISECOND;
    while (full.governor.trial.is_on) simulate(&full, 1);
    full.machine.work_ns = 20 * MICROSECOND;
    CHECK_EQ(simulate(&full, 1).threads, 2);
    CHECK_EQ(simulate(&full, 60 * MILLISECOND).threads, 1);
}
