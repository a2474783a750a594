// Critical sections, locks and detached tasks.
#include <string.h>

#include "cases.h"

static omp_lock_t locks[3];
static omp_nest_lock_t nested;

static void init_locks(void) {
    for (int i = 0; i < 3; i++) omp_init_lock(&locks[i]);
    omp_init_nest_lock(&nested);
}

OUTLINE void same_critical(void) {
#pragma omp critical(outer) // @inner_critical
    work();
}

OUTLINE void other_critical(void) {
#pragma omp critical(inner)
    work();
}

CASE(critical_reentered) {
#pragma omp parallel
#pragma omp critical(outer) // @outer_critical
    wrong ? same_critical() : other_critical();
}

CASE(lock_set_twice) {
    init_locks();
    omp_set_lock(&locks[0]); // @first_set
    if (!wrong) omp_unset_lock(&locks[0]);
    omp_set_lock(&locks[0]); // @second_set
    omp_unset_lock(&locks[0]);
}

static void use_filled_lock(int byte, bool initialize) {
    omp_lock_t lock;
    memset(&lock, byte, sizeof lock);
    if (initialize) omp_init_lock(&lock);
    omp_set_lock(&lock); // @filled_set
    omp_unset_lock(&lock);
}

CASE(lock_uninitialized) { use_filled_lock(0x5a, !wrong); }
CASE(lock_zero_by_luck) { use_filled_lock(0, !wrong); }

CASE(static_lock_uninitialized) {
    omp_init_lock(&locks[1]);
    if (!wrong) omp_init_lock(&locks[0]);
#pragma omp parallel
    {
        omp_set_lock(&locks[0]); // @static_set
        omp_unset_lock(&locks[0]);
    }
}

static void use_filled_nested_lock(unsigned word, bool initialize) {
    unsigned words[] = {word, word, word, word, word, word};
    memcpy(&nested, words, sizeof nested);
    if (initialize) omp_init_nest_lock(&nested);
    omp_set_nest_lock(&nested); // @filled_nested_set
    omp_set_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
    omp_unset_nest_lock(&nested);
}

CASE(nested_lock_uninitialized) { use_filled_nested_lock(0x5a5a5a5a, !wrong); }
CASE(nested_lock_that_looks_held) { use_filled_nested_lock(1000, !wrong); }

CASE(lock_used_after_destruction) {
    init_locks();
    omp_destroy_lock(&locks[0]);
    if (!wrong) omp_init_lock(&locks[0]);
    omp_set_lock(&locks[0]); // @late_set
    omp_unset_lock(&locks[0]);
}

CASE(lock_destroyed_while_held) {
    init_locks();
    omp_set_lock(&locks[0]); // @doomed_set
    if (!wrong) omp_unset_lock(&locks[0]);
    omp_destroy_lock(&locks[0]); // @destroy
    work();
}

CASE(lock_unset_while_free) {
    init_locks();
    for (int i = 0; i < 3; i++) {
        if (!wrong) omp_set_lock(&locks[0]);
        omp_unset_lock(&locks[0]); // @free_unset
    }
    work();
}

CASE(lock_unset_by_another_thread) {
    init_locks();
#pragma omp parallel num_threads(2)
    {
        if (is_primary()) omp_set_lock(&locks[0]); // @thread_set
#pragma omp barrier
        if (is_primary() != wrong) omp_unset_lock(&locks[0]); // @thread_unset
        work();
    }
}

CASE(nested_lock_unset_by_another_task) {
    init_locks();
#pragma omp task
    {
        omp_set_nest_lock(&nested); // @task_set
        if (!wrong) omp_unset_nest_lock(&nested);
    }
#pragma omp taskwait
#pragma omp task
    {
        if (wrong) omp_unset_nest_lock(&nested); // @task_unset
        work();
    }
#pragma omp taskwait
}

// Each thread takes its own lock and the next one, or in the twin the lower one first.
static void take_two(int threads, bool in_a_cycle, bool at_once) {
    init_locks();
#pragma omp parallel num_threads(threads)
    {
        int mine = omp_get_thread_num(), next = (mine + 1) % threads;
        bool mine_first = in_a_cycle || mine < next;
        if (!at_once) await_step(mine);
        omp_set_lock(&locks[mine_first ? mine : next]);
        if (at_once) take_step();
        if (at_once && in_a_cycle) await_step(threads);
        omp_set_lock(&locks[mine_first ? next : mine]); // @second_lock
        omp_unset_lock(&locks[mine]);
        omp_unset_lock(&locks[next]);
        take_step();
    }
}

CASE(two_locks_in_a_cycle) { take_two(2, wrong, true); }
CASE(three_locks_in_a_cycle) { take_two(3, wrong, true); }
CASE(cycle_that_is_lucky) { take_two(3, wrong, false); }

CASE(cycle_behind_a_guard) {
    init_locks();
#pragma omp parallel num_threads(2)
    {
        int mine = omp_get_thread_num();
        omp_set_lock(&locks[2]);
        omp_set_lock(&locks[mine]);
        omp_unset_lock(&locks[2]);
        if (!wrong) omp_unset_lock(&locks[mine]);
#pragma omp barrier
        omp_set_lock(&locks[!mine]); // @guarded_set
        omp_unset_lock(&locks[!mine]);
    }
}

CASE(lock_held_at_a_barrier) {
    init_locks();
#pragma omp parallel num_threads(2)
    {
        if (is_primary()) {
            omp_set_lock(&locks[0]); // @kept_set
            take_step();
            if (!wrong) omp_unset_lock(&locks[0]);
        } else {
            await_step(1);
            omp_set_lock(&locks[0]); // @starved_set
            omp_unset_lock(&locks[0]);
        }
#pragma omp barrier
        work();
    }
}

static void detach(bool fulfil) {
    omp_event_handle_t event = 0;
#pragma omp task detach(event) // @detach
    work();
    if (fulfil) omp_fulfill_event(event);
    work();
}

CASE(event_never_fulfilled) {
#pragma omp parallel
#pragma omp single
    detach(!wrong);
}

CASE(event_awaited_alone) {
    detach(!wrong);
#pragma omp taskwait
}

CASE(event_left_at_exit) { detach(!wrong); }
