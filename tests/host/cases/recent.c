// Syntax that only some of the compilers accept.
#include "support.h"

#if defined(__clang__) || __GNUC__ >= 13

TEAM_TEST(inoutset_tasks_come_between_the_readers_around_them) {
    signal_count added = {0};
#pragma omp parallel
#pragma omp single
    for (int round = 1; round <= 10; round++) {
        for (int i = 0; i < 5; i++) {
#pragma omp task depend(inoutset : added)
            count_up(&added);
        }
#pragma omp task depend(in : added)
        CHECK_EQ(count_of(&added), 5 * round);
    }
}

TEAM_TEST(omp_all_memory_orders_a_task_against_every_dependence) {
    int cells[8] = {0};
#pragma omp parallel
#pragma omp single
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 8; i++) {
#pragma omp task depend(in : cells[i])
            CHECK_EQ(cells[i]++, 2 * round);
        }
#pragma omp task depend(inout : omp_all_memory)
        for (int i = 0; i < 8; i++) CHECK_EQ(cells[i]++, 2 * round + 1);
    }
}

TEAM_TEST(taskwait_nowait_links_its_dependences) {
    int first = 0, second = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : first)
        {
            pause_microseconds(1000);
            first = 1;
        }
#pragma omp taskwait depend(in : first) depend(out : second) nowait
#pragma omp task depend(inout : second)
        second = first;
    }
    CHECK_EQ(second, 1);
}

#endif

#if !defined(__clang__) || __clang_major__ >= 20

TEAM_TEST(scope_reduces_over_the_team) {
    int members = 0;
#pragma omp parallel
    {
#pragma omp scope reduction(+ : members)
        members++;
        CHECK_EQ(members, check_threads);
    }
}

#endif

#ifndef __clang__

TEAM_TEST(tasks_join_the_reduction_of_a_scope) {
    int members = 0;
#pragma omp parallel
#pragma omp scope reduction(task, + : members)
#pragma omp task in_reduction(+ : members)
    members++;
    CHECK_EQ(members, check_threads);
}

// clang makes these atomic by itself or through libatomic; GCC takes the runtime's lock.
TEAM_TEST(an_atomic_update_too_wide_for_the_processor_loses_nothing) {
    long double total = 0;
#pragma omp parallel for
    for (int i = 0; i < 1000; i++) {
#pragma omp critical
#pragma omp atomic
        total += 1;
#pragma omp atomic
        total += 2;
    }
    CHECK_EQ(total, 3000);
}

// For this GCC asks the runtime for zeroed memory that the team shares. clang drops the modifier.
static int last_match;
static void find_last_multiple(int divisor) {
#pragma omp for lastprivate(conditional : last_match) schedule(monotonic : dynamic, 3)
    for (int i = 0; i < 400; i++)
        if (i % divisor == 0) last_match = i;
}

TEAM_TEST(conditional_lastprivate_keeps_the_last_assignment) {
#pragma omp parallel
    for (int divisor = 7; divisor < 400; divisor += 23) {
        find_last_multiple(divisor);
#pragma omp barrier
        CHECK_EQ(last_match, 399 / divisor * divisor);
#pragma omp barrier
    }
}

// clang accepts the strict modifier and does not pass it on.
TEAM_TEST(a_strict_grainsize_is_exact) {
    int position = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskloop grainsize(strict : 8) firstprivate(position)
    for (int i = 0; i < 101; i++) CHECK_EQ(position++, i % 8);
}

// clang loses the dependences of an undeferred detached task.
TEAM_TEST(an_undeferred_detached_task_holds_back_its_successor) {
    int value = 0;
#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t event;
#pragma omp task detach(event) depend(out : value) if (0)
        value = 1;
#pragma omp task depend(in : value)
        CHECK_EQ(value, 2);
        pause_microseconds(1000);
        value++;
        omp_fulfill_event(event);
    }
}

#endif
