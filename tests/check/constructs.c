// Barriers and worksharing that part of a team misses, or that are nested where they may not be.
#include "cases.h"

OUTLINE void orphaned_barrier(void) {
    work();
#pragma omp barrier // @orphaned_barrier
    work();
}

OUTLINE void orphaned_loop(int count) {
#pragma omp for schedule(dynamic) nowait // @orphaned_loop
    for (int i = 0; i < count; i++) work();
    work();
}

OUTLINE void orphaned_single(void) {
#pragma omp single nowait // @orphaned_single
    work();
    work();
}

OUTLINE void orphaned_sections(void) {
#pragma omp sections nowait // @orphaned_sections
    {
        work();
#pragma omp section
        work();
    }
    work();
}

OUTLINE void other_loop(void) {
#pragma omp for schedule(dynamic) nowait // @other_loop
    for (int i = 0; i < 4; i++) work();
    work();
}

CASE(barrier_for_some) {
#pragma omp parallel // @barrier_region
    if (!wrong || is_primary()) orphaned_barrier();
}

CASE(barrier_too_many) {
#pragma omp parallel
    {
        if (!wrong || is_primary()) orphaned_barrier();
        for (int i = 0; i < 3; i++) {
#pragma omp barrier
            work();
        }
    }
}

CASE(barrier_as_last_statement) {
#pragma omp parallel // @tail_region
    if (!wrong || is_primary()) {
#pragma omp barrier // @tail_region
    }
}

CASE(loop_for_some) {
#pragma omp parallel
    if (!wrong || is_primary()) orphaned_loop(4);
}

CASE(static_loop_for_some) {
#pragma omp parallel
    if (!wrong || is_primary()) {
#pragma omp for                             // @static_loop
        for (int i = 0; i < 4; i++) work(); // @static_loop
        work();
    }
}

CASE(single_for_some) {
#pragma omp parallel
    if (!wrong || is_primary()) orphaned_single();
}

CASE(sections_for_some) {
#pragma omp parallel
    if (!wrong || is_primary()) orphaned_sections();
}

CASE(constructs_in_another_order) {
#pragma omp parallel
    {
        bool swapped = wrong && is_primary();
        if (swapped) orphaned_single();
        orphaned_loop(4);
        if (!swapped) orphaned_single();
    }
}

CASE(loops_in_another_order) {
#pragma omp parallel num_threads(2)
    {
        bool swapped = wrong && is_primary();
        swapped ? other_loop() : orphaned_loop(4);
    }
}

CASE(loop_with_other_bounds) {
#pragma omp parallel
    orphaned_loop(wrong && is_primary() ? 5 : 4);
}

CASE(barrier_far_behind) {
#pragma omp parallel num_threads(2)
    {
        if (is_primary()) await_step(1);
        if (is_primary() && wrong) orphaned_barrier();
        for (int i = 0; i < 1000; i++) orphaned_single();
        take_step();
    }
}

// Each twin has a region of its own in between, which makes the nesting legal.
OUTLINE void call(void (*function)(void), bool directly) {
    if (directly) {
        function();
    } else {
#pragma omp parallel num_threads(2)
        function();
    }
}

#define NESTING_CASES(name, function)                                                              \
    CASE(name##_in_critical) { in_critical(function, wrong); }                                     \
    CASE(name##_in_masked) { in_masked(function, wrong); }                                         \
    CASE(name##_in_single) { in_single(function, wrong); }                                         \
    CASE(name##_in_ordered) { in_ordered(function, wrong); }                                       \
    CASE(name##_in_loop) { in_loop(function, wrong); }                                             \
    CASE(name##_in_task) { in_task(function, wrong); }

OUTLINE void in_critical(void (*function)(void), bool wrong) {
#pragma omp parallel
#pragma omp critical // @critical
    call(function, wrong);
}

OUTLINE void in_masked(void (*function)(void), bool wrong) {
#pragma omp parallel
#pragma omp masked // @masked
    call(function, wrong);
}

OUTLINE void in_single(void (*function)(void), bool wrong) {
#pragma omp parallel
#pragma omp single // @single
    call(function, wrong);
}

OUTLINE void in_ordered(void (*function)(void), bool wrong) {
#pragma omp parallel for ordered
    for (int i = 0; i < 4; i++) {
#pragma omp ordered // @ordered
        call(function, wrong);
    }
}

OUTLINE void in_loop(void (*function)(void), bool wrong) {
#pragma omp parallel for schedule(dynamic) // @loop
    for (int i = 0; i < 4; i++) call(function, wrong);
}

OUTLINE void in_task(void (*function)(void), bool wrong) {
#pragma omp parallel
#pragma omp task
    call(function, wrong);
}

static void short_loop(void) { orphaned_loop(4); }

NESTING_CASES(barrier, orphaned_barrier)
NESTING_CASES(loop, short_loop)

CASE(barrier_in_single_before_more) {
#pragma omp parallel
    {
#pragma omp single
        call(orphaned_barrier, wrong);
        short_loop();
    }
}

CASE(barrier_in_critical_alone) {
    for (int i = 0; i < 3; i++) {
#pragma omp critical // @critical_alone
        call(orphaned_barrier, wrong);
    }
}
