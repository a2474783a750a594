// OpenMP programs with a bug that running on the host would hide.
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { COUNT = 100, WARP_SIZE = 32, SCHEDULES = 10 };

// Prints the line of the bug as a report names it.
#define BUG_IS_AT(lines_below) printf("planted_bugs.c:%d in\n", __LINE__ + (lines_below))

// The scenario's first line of output must appear again, in the report.
static void check_reported(struct outcome outcome, const char *problem) {
    char place[64];
    int length = 0;
    CHECK_EQ(sscanf(outcome.output, "%63[^\n]%n", place, &length), 1);
    CHECK_CONTAINS(outcome.output, problem);
    CHECK_CONTAINS(outcome.output + length, place);
    CHECK_CONTAINS(outcome.output, "in kernel __omp_offloading_");
    CHECK(outcome.status != 0);
}

SCENARIO(unmapped_pointer) {
    struct {
        double *values;
    } vector = {calloc(COUNT, sizeof(double))};
    BUG_IS_AT(2);
#pragma omp target teams distribute parallel for map(to : vector)
    for (int i = 0; i < COUNT; i++) vector.values[i] += 1;
    free(vector.values);
}

TEST(a_pointer_inside_a_mapped_structure_is_still_the_hosts) {
    check_reported(RUN_SCENARIO(unmapped_pointer), "a host pointer that is not mapped");
}

SCENARIO(short_map) {
    int *values = calloc(COUNT, sizeof *values);
    BUG_IS_AT(2);
#pragma omp target teams distribute parallel for num_teams(1) map(values[ : COUNT - 1])
    for (int i = 0; i < COUNT; i++) values[i] = i;
    free(values);
}

TEST(a_section_that_is_one_element_short_is_overrun) {
    struct outcome outcome = RUN_SCENARIO(short_map);
    check_reported(outcome, "out of bounds, at offset 396 of a device buffer of 396 bytes");
    CHECK_CONTAINS(outcome.output, "team 0, thread 99");
}

SCENARIO(shared_stack) {
    int size = COUNT;
    BUG_IS_AT(5);
#pragma omp target
    {
        char *scratch = __builtin_alloca(size);
#pragma omp parallel num_threads(8)
        scratch[omp_get_thread_num()] = 1;
        printf("%d\n", scratch[1]);
    }
}

TEST(the_main_threads_stack_cannot_be_shared) {
    check_reported(RUN_SCENARIO(shared_stack), "on another thread's stack");
}

SCENARIO(stale_device_pointer) {
    int *buffer = omp_target_alloc(sizeof *buffer, 0);
    omp_target_free(buffer, 0);
    BUG_IS_AT(2);
#pragma omp target is_device_ptr(buffer)
    *buffer = 1;
}

TEST(a_device_pointer_is_used_after_it_was_freed) {
    check_reported(RUN_SCENARIO(stale_device_pointer), "use after free");
}

SCENARIO(odd_address) {
    _Alignas(8) char bytes[16] = {0};
    int offset = 1;
    BUG_IS_AT(2);
#pragma omp target map(bytes)
    *(int *)(bytes + offset) = 1;
}

TEST(a_misaligned_store_works_only_on_the_host) {
    check_reported(RUN_SCENARIO(odd_address), "misaligned address");
}

SCENARIO(failed_assertion) {
    int count = COUNT;
    BUG_IS_AT(2);
#pragma omp target
    assert(count < COUNT);
}

TEST(a_failed_assertion_stops_the_kernel) {
    check_reported(RUN_SCENARIO(failed_assertion), "Assertion `count < COUNT` failed");
}

TEST(data_that_is_not_copied_to_the_device_is_poison) {
    double sum = 0;
#pragma omp target map(from : sum)
    sum += 1;
    CHECK(__builtin_isnan(sum));
}

static int setting;
#pragma omp declare target(setting)

TEST(a_missing_barrier_after_initialization_fails_in_every_schedule) {
    for (int schedule = 1; schedule <= SCHEDULES; schedule++) {
        int early = 0;
#pragma omp target parallel num_threads(256) reduction(+ : early)
        {
#pragma omp masked
            setting = schedule;
            early += setting != schedule;
        }
        CHECK(early > 0);
    }
}

TEST(a_plain_counter_across_teams_loses_updates) {
    enum { TEAMS = 64 };
    int wrong = 0;
    for (int schedule = 0; schedule < SCHEDULES; schedule++) {
        int counter = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(1) map(counter)
        counter++;
        wrong += counter < TEAMS;
    }
    CHECK(wrong >= SCHEDULES / 2);
}

void wait_for_threads(int count) { (void)count; }

#pragma omp begin declare variant match(device = {arch(nvptx64)})
void wait_for_threads(int count) { __asm__ volatile("barrier.sync 9, %0;" : : "r"(count)); }
#pragma omp end declare variant

SCENARIO(one_warp_too_many) {
    BUG_IS_AT(-4);
#pragma omp target parallel num_threads(2 * WARP_SIZE)
    wait_for_threads(omp_get_num_threads() + WARP_SIZE);
}

TEST(a_barrier_that_expects_one_warp_too_many_is_a_deadlock) {
    struct outcome outcome = RUN_SCENARIO(one_warp_too_many);
    check_reported(outcome, "deadlock");
    CHECK_CONTAINS(outcome.output, "for 96 threads, of which 64 have arrived");
}

SCENARIO(leader_in_warp_31) {
    int is_ready = 0;
    BUG_IS_AT(4);
#pragma omp target parallel num_threads(2 * WARP_SIZE) map(is_ready)
    {
        if (omp_get_thread_num() == 31 * WARP_SIZE) is_ready = 1;
        while (!*(volatile int *)&is_ready) continue;
    }
}

TEST(waiting_for_a_thread_that_the_team_lacks_meets_the_step_limit) {
    check_reported(RUN_SCENARIO(leader_in_warp_31, "HEDDLE_VGPU_STEP_LIMIT=100000"), "step limit");
}
