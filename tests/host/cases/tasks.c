// What the task scheduler must and must not do.
#include <stdint.h>
#include <string.h>

#include "support.h"

// Each task waits for all the others, so each needs a thread of its own.
static void spawn_meeting(signal_count *met, int tasks) {
    for (int i = 0; i < tasks; i++) {
#pragma omp task
        {
            count_up(met);
            await_count(met, tasks);
        }
    }
}

TEAM_TEST(threads_asleep_in_a_barrier_wake_for_new_tasks) {
    signal_count met = {0};
#pragma omp parallel
#pragma omp single
    {
        pause_microseconds(30000);
        spawn_meeting(&met, check_threads);
    }
    CHECK_EQ(count_of(&met), check_threads);
}

TEAM_TEST(threads_that_reached_the_end_of_the_region_come_back_for_tasks) {
    for (int producer = 0; producer < check_threads; producer = next_member(producer + 1)) {
        signal_count met = {0};
#pragma omp parallel
#pragma omp masked filter(producer)
        {
            pause_microseconds(producer == 2 ? 100 : 10000);
            spawn_meeting(&met, check_threads);
        }
        CHECK_EQ(count_of(&met), check_threads);
    }
}

TEST(a_task_may_wait_for_a_later_sibling) {
    signal_count last_ran = {0};
#pragma omp parallel num_threads(8)
#pragma omp single
    {
        for (int i = 0; i < 6; i++) {
#pragma omp task shared(last_ran)
            await_count(&last_ran, 1);
        }
#pragma omp task shared(last_ran)
        count_up(&last_ran);
    }
    CHECK_EQ(count_of(&last_ran), 1);
}

// A thread that started a sibling at any of these points would wait for its own lock.
TEAM_TEST(a_suspended_task_is_buried_only_under_its_descendants) {
    omp_lock_t lock;
    int count = 0;
    omp_init_lock(&lock);
#pragma omp parallel
    for (int i = 0; i < 20; i++) {
#pragma omp task shared(lock, count)
        {
            omp_set_lock(&lock);
#pragma omp taskyield
#pragma omp task shared(count)
            count++;
#pragma omp taskwait
#pragma omp taskgroup
#pragma omp task shared(count) depend(out : count)
            count++;
#pragma omp task shared(count) depend(out : count)
            count++;
#pragma omp taskwait depend(in : count)
            omp_unset_lock(&lock);
        }
    }
    omp_destroy_lock(&lock);
    CHECK_EQ(count, 60 * check_threads);
}

#ifndef __clang__ // In libomp it belongs to the thread.
TEAM_TEST(a_nestable_lock_belongs_to_a_task_not_to_its_thread) {
#pragma omp parallel
    {
        omp_nest_lock_t lock;
        omp_init_nest_lock(&lock);
        omp_set_nest_lock(&lock);
#pragma omp task if (0) shared(lock)
        CHECK_EQ(omp_test_nest_lock(&lock), 0);
#pragma omp parallel num_threads(1)
        CHECK_EQ(omp_test_nest_lock(&lock), 0);
        CHECK_EQ(omp_test_nest_lock(&lock), 2);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        omp_destroy_nest_lock(&lock);
    }
}
#endif

static __attribute__((noinline)) void overwrite_stack(void) {
    char junk[4096];
    memset(junk, 0xff, sizeof junk);
    __asm__ volatile("" : : "r"(junk) : "memory");
}

TEAM_TEST(a_deferred_child_outlives_its_undeferred_parent) {
    signal_count ran = {0};
#pragma omp parallel
#pragma omp taskgroup
    for (int i = 0; i < 30; i++) {
#pragma omp task if (0) shared(ran)
#pragma omp task if (0) shared(ran)
#pragma omp task shared(ran) depend(out : ran) if (i % 4)
#pragma omp task shared(ran)
        count_up(&ran);
        overwrite_stack();
    }
    CHECK_EQ(count_of(&ran), 30 * check_threads);
}

TEAM_TEST(children_outlive_a_parent_that_ran_inline_in_a_flood) {
    signal_count ran = {0};
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 3000; i++) {
#pragma omp task shared(ran)
        for (int j = 0; j < 2; j++) {
#pragma omp task shared(ran)
            count_up(&ran);
        }
    }
    CHECK_EQ(count_of(&ran), 6000);
}

TEST(taskwait_does_not_wait_for_grandchildren) {
    signal_count started = {0}, passed = {0};
#pragma omp parallel num_threads(3)
#pragma omp single
    {
#pragma omp task shared(started, passed)
        {
#pragma omp task shared(started, passed)
            {
                count_up(&started);
                await_count(&passed, 1);
            }
            await_count(&started, 1);
        }
        await_count(&started, 1); // Or this thread might run the grandchild itself.
#pragma omp taskwait
        CHECK_EQ(count_up(&passed), 1);
    }
}

// clang's untied task hands itself back to the runtime after each child.
TEAM_TEST(an_untied_producer_does_not_grow_the_stack) {
    signal_count ran = {0};
#pragma omp parallel
#pragma omp single
#pragma omp task untied shared(ran)
    for (int i = 0; i < 100000; i++) {
#pragma omp task shared(ran)
        count_up(&ran);
    }
    CHECK_EQ(count_of(&ran), 100000);
}

TEAM_TEST(an_undeferred_untied_task_runs_all_its_parts_at_once) {
#pragma omp parallel
    {
        int parts = 0;
#pragma omp task untied if (0) shared(parts)
        {
            parts++;
#pragma omp taskyield
            parts++;
#pragma omp taskwait
            parts++;
        }
        CHECK_EQ(parts, 3);
    }
}

#define CHECK_ALIGNED_COPY(alignment)                                                              \
    for (int i = 0; i < 20; i++) {                                                                 \
        struct {                                                                                   \
            _Alignas(alignment) int value;                                                         \
        } block = {i};                                                                             \
        PRAGMA(omp task firstprivate(block) if (i % 4)) {                                          \
            uintptr_t address = (uintptr_t)&block;                                                 \
            __asm__("" : "+r"(address)); /* Or the compiler assumes the answer. */                 \
            CHECK_EQ(address % (alignment), 0);                                                    \
            CHECK_EQ(block.value, i);                                                              \
        }                                                                                          \
    }

TEAM_TEST(over_aligned_task_data_keeps_its_alignment) {
#pragma omp parallel
    {
        CHECK_ALIGNED_COPY(32)
        CHECK_ALIGNED_COPY(128)
        CHECK_ALIGNED_COPY(1024)
    }
}

TEAM_TEST(a_task_captures_a_large_block) {
#pragma omp parallel
    for (int i = 0; i < 5; i++) {
        struct {
            char bytes[70000];
        } block;
        memset(&block, i, sizeof block);
#pragma omp task firstprivate(block) affinity(block)
        CHECK(block.bytes[0] == i && block.bytes[sizeof block - 1] == i);
    }
}

static long count_leaves(int depth) {
    if (depth == 0) return 1;
    long left = 0, right = 0;
#pragma omp task shared(left) priority(depth)
    left = count_leaves(depth - 1);
#pragma omp task shared(right) priority(20 - depth)
    right = count_leaves(depth - 1);
#pragma omp taskwait
    return left + right;
}

PROCESS_TEST(recursive_tasks_with_priorities_make_progress, "OMP_MAX_TASK_PRIORITY=15") {
    CHECK_EQ(omp_get_max_task_priority(), 15);
    for (int threads = 1; threads <= 8; threads *= 2) {
#pragma omp parallel num_threads(threads)
        CHECK_EQ(count_leaves(10), 1024);
    }
}

PROCESS_TEST(a_task_of_higher_priority_starts_first, "OMP_MAX_TASK_PRIORITY=9") {
    signal_count started = {0};
#pragma omp parallel num_threads(2)
    {
        for (int i = 0; i < 9 && omp_get_thread_num() == 0; i++) {
#pragma omp task priority(i == 4 ? 9 : 0) shared(started)
            CHECK_EQ(count_up(&started) == 1, i == 4);
        }
        if (omp_get_thread_num() == 1) await_count(&started, 9);
    }
}

TEAM_TEST(the_task_modifier_lets_tasks_join_a_teams_reduction) {
    int of_region = 0, of_loop = 0, of_sections = 0;
#pragma omp parallel reduction(task, + : of_region)
    {
        of_region++;
#pragma omp task in_reduction(+ : of_region)
        of_region += 10;
    }
#pragma omp parallel
    {
#pragma omp for reduction(task, + : of_loop) schedule(dynamic)
        for (int i = 1; i <= 20; i++) {
#pragma omp task in_reduction(+ : of_loop)
            of_loop += i;
        }
#pragma omp sections reduction(task, + : of_sections)
        {
#pragma omp task in_reduction(+ : of_sections)
            of_sections += 3;
#pragma omp section
            of_sections += 4;
        }
    }
    CHECK_EQ(of_region, 11 * check_threads);
    CHECK_EQ(of_loop, 210);
    CHECK_EQ(of_sections, 7);
}

TEAM_TEST(a_task_finds_the_reduction_of_an_outer_taskgroup) {
    long outer = 0, inner[3] = {0};
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup task_reduction(+ : outer)
#pragma omp taskgroup task_reduction(+ : inner)
    for (int i = 0; i < 30; i++) {
#pragma omp task in_reduction(+ : outer, inner)
        {
            inner[i % 3]++;
#pragma omp task in_reduction(+ : outer)
            outer += 2;
        }
    }
    CHECK_EQ(outer, 60);
    for (int i = 0; i < 3; i++) CHECK_EQ(inner[i], 10);
}

static int nodes_visited;

static void visit_under_critical(int levels) {
#pragma omp critical(visits)
    {
        nodes_visited++;
        for (int child = 0; child < 2 && levels > 1; child++) {
#pragma omp task
            visit_under_critical(levels - 1);
        }
    }
}

// Run on the spot, each of these tasks would wait for its own thread.
TEST(tasks_made_inside_a_critical_section_are_queued_even_deep_in_a_recursion) {
#pragma omp parallel num_threads(2)
#pragma omp single
    visit_under_critical(8);
    CHECK_EQ(nodes_visited, 255);
}

// Teams of both kinds: one exchanges epochs, and the other has a tree.
PROCESS_TEST(a_thread_still_in_a_barrier_runs_no_task_from_after_it, "OMP_MAX_TASK_PRIORITY=1") {
    static _Thread_local int barriers_left;
    for (int threads = 4; threads <= 12; threads += 8) {
#pragma omp parallel num_threads(threads)
        for (int round = 1; round <= 400; round++) {
#pragma omp barrier
            barriers_left = round;
#pragma omp task priority(round % 2)
            CHECK_EQ(barriers_left, round);
        }
    }
}
