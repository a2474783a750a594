// critical, atomic and locks.
#include <omp.h>

#include "check.h"

enum { UPDATES = 200 };

TEAM_TEST(critical_excludes_other_threads) {
    int unnamed = 0, named = 0, hinted = 0;
#pragma omp parallel for
    for (int i = 0; i < UPDATES; i++) {
#pragma omp critical
        unnamed++;
#pragma omp critical(named)
        named++;
#pragma omp critical(hinted) hint(omp_sync_hint_contended)
        hinted++;
    }
    CHECK_EQ(unnamed, UPDATES);
    CHECK_EQ(named, UPDATES);
    CHECK_EQ(hinted, UPDATES);
}

TEAM_TEST(critical_regions_of_different_names_nest) {
    int count = 0;
#pragma omp parallel for
    for (int i = 0; i < UPDATES; i++) {
#pragma omp critical(outer)
#pragma omp critical
#pragma omp critical(inner)
        count++;
    }
    CHECK_EQ(count, UPDATES);
}

TEAM_TEST(atomic_capture_hands_out_each_ticket_once) {
    int taken[UPDATES] = {0}, next = 0;
    double total = 0;
#pragma omp parallel for
    for (int i = 0; i < UPDATES; i++) {
        int ticket;
#pragma omp atomic capture
        ticket = next++;
        taken[ticket]++;
#pragma omp atomic
        total += 0.5;
#pragma omp flush
    }
    for (int i = 0; i < UPDATES; i++) CHECK_EQ(taken[i], 1);
    CHECK_EQ(total * 2, UPDATES);
}

TEAM_TEST(a_lock_excludes_other_threads) {
    omp_lock_t lock;
    int count = 0;
    omp_init_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < UPDATES; i++) {
        if (i % 2 || !omp_test_lock(&lock)) omp_set_lock(&lock);
        count++;
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
    CHECK_EQ(count, UPDATES);
}

TEAM_TEST(testing_a_held_lock_fails) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel
    {
#pragma omp masked
        CHECK(omp_test_lock(&lock));
#pragma omp barrier
        if (omp_get_thread_num() != 0) CHECK(!omp_test_lock(&lock));
#pragma omp barrier
#pragma omp masked
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

TEAM_TEST(a_nestable_lock_counts_its_depth) {
    omp_nest_lock_t lock;
    int count = 0;
    omp_init_nest_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < UPDATES; i++) {
        omp_set_nest_lock(&lock);
        omp_set_nest_lock(&lock);
        CHECK_EQ(omp_test_nest_lock(&lock), 3);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
        count++;
        omp_unset_nest_lock(&lock);
    }
    omp_destroy_nest_lock(&lock);
    CHECK_EQ(count, UPDATES);
}
