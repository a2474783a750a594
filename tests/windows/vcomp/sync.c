#include "calls.h"

enum { ROUNDS = 40 };

static void count_between_barriers(_Atomic int *count) {
    for (int round = 1; round <= ROUNDS; round++) {
        ++*count;
        _vcomp_flush();
        _vcomp_barrier();
        CHECK_EQ(*count, round * omp_get_num_threads());
        _vcomp_barrier();
    }
}

TEAM_TEST(a_barrier_waits_for_every_thread) {
    _Atomic int count = 0;
    _vcomp_fork(true, 1, count_between_barriers, &count);
}

static void arrive_late(_Atomic int *count) {
    Sleep(omp_get_thread_num());
    ++*count;
    _vcomp_master_barrier();
    if (omp_get_thread_num() == 0) CHECK_EQ(*count, omp_get_num_threads());
}

TEAM_TEST(the_primary_thread_waits_at_its_own_barrier) {
    _Atomic int count = 0;
    _vcomp_fork(true, 1, arrive_late, &count);
}

static void take_master_and_single(_Atomic int *masters, _Atomic int *singles) {
    for (int round = 0; round < ROUNDS; round++) {
        if (_vcomp_master_begin()) {
            *masters += 1 + omp_get_thread_num();
            _vcomp_master_end();
        }
        if (_vcomp_single_begin(0)) ++*singles;
        _vcomp_single_end();
    }
}

TEAM_TEST(master_and_single_run_once) {
    _Atomic int masters = 0, singles = 0;
    _vcomp_fork(true, 2, take_master_and_single, &masters, &singles);
    CHECK_EQ(masters, ROUNDS);
    CHECK_EQ(singles, ROUNDS);
}

static void copy_privates(void) {
    for (int round = 0; round < ROUNDS; round++) {
        int values[5] = {0};
        if (_vcomp_single_begin(0)) {
            for (int i = 0; i < 5; i++) values[i] = round + i;
            _vcomp_copyprivate_broadcast(5, values, values + 1, values + 2, values + 3, values + 4);
        } else {
            for (int i = 0; i < 5; i++) values[i] = *(int *)_vcomp_copyprivate_receive();
            _vcomp_barrier();
        }
        _vcomp_single_end();
        for (int i = 0; i < 5; i++) CHECK_EQ(values[i], round + i);
        _vcomp_barrier();
    }
}

TEAM_TEST(copyprivate_hands_each_variable_to_every_thread) { _vcomp_fork(true, 0, copy_privates); }

struct guarded {
    void *outer, *inner, *lock, *nest;
    volatile int counts[3];
};

static void count_slowly(volatile int *count) {
    int before = *count;
    SwitchToThread();
    *count = before + 1;
}

static void count_under_each_guard(struct guarded *guarded) {
    for (int round = 0; round < ROUNDS; round++) {
        _vcomp_enter_critsect(&guarded->outer);
        _vcomp_enter_critsect(&guarded->inner);
        _vcomp_leave_critsect(guarded->inner);
        count_slowly(&guarded->counts[0]);
        _vcomp_leave_critsect(guarded->outer);

        if (!omp_test_lock(&guarded->lock)) omp_set_lock(&guarded->lock);
        count_slowly(&guarded->counts[1]);
        omp_unset_lock(&guarded->lock);

        omp_set_nest_lock(&guarded->nest);
        CHECK_EQ(omp_test_nest_lock(&guarded->nest), 2);
        omp_unset_nest_lock(&guarded->nest);
        count_slowly(&guarded->counts[2]);
        omp_unset_nest_lock(&guarded->nest);
    }
}

TEAM_TEST(critical_sections_and_locks_exclude) {
    struct guarded guarded = {.lock = &guarded, .nest = &guarded};
    omp_init_lock(&guarded.lock);
    omp_init_nest_lock(&guarded.nest);
    _vcomp_fork(true, 1, count_under_each_guard, &guarded);
    for (int i = 0; i < 3; i++) CHECK_EQ(guarded.counts[i], ROUNDS * check_threads);
    omp_destroy_lock(&guarded.lock);
    omp_destroy_nest_lock(&guarded.nest);
}

static void test_held_lock(void **nest) {
    int depth = omp_test_nest_lock(nest);
    CHECK_EQ(depth, omp_get_thread_num() == 0 ? 2 : 0);
    if (depth) omp_unset_nest_lock(nest);
}

TEAM_TEST(a_nested_lock_belongs_to_its_thread_inside_a_region_too) {
    void *nest;
    omp_init_nest_lock(&nest);
    omp_set_nest_lock(&nest);
    _vcomp_fork(true, 1, test_held_lock, &nest);
    omp_unset_nest_lock(&nest);
    omp_destroy_nest_lock(&nest);
}
