// Exclusion across warps and teams, and tasks. The host's construct tests cover one team.
#include "device_check.h"

enum { TEAMS = 3, THREADS = 34 };

DEVICE_TEST(a_lock_excludes_the_lanes_of_a_warp_and_other_teams) {
    omp_lock_t lock = {0};
    omp_nest_lock_t nestable = {0};
    int locked = 0, nested = 0;
#pragma omp target data map(alloc : lock, nestable)
    {
#pragma omp target
        {
            omp_init_lock(&lock);
            omp_init_nest_lock(&nestable);
        }
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(locked, nested)
#pragma omp parallel
        {
            CHECK_MODE(SPMD);
            omp_set_lock(&lock);
            locked++;
            omp_unset_lock(&lock);
            omp_set_nest_lock(&nestable);
            CHECK_EQ(omp_test_nest_lock(&nestable), 2);
            omp_unset_nest_lock(&nestable);
            nested++;
            omp_unset_nest_lock(&nestable);
        }
    }
    CHECK_EQ(locked, TEAMS * THREADS);
    CHECK_EQ(nested, TEAMS * THREADS);
}

DEVICE_TEST(diverged_lanes_share_a_critical_name) {
    int count = 0, sum = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS) map(count) \
    reduction(+ : sum)
    for (int i = 0; i < 100; i++) {
        CHECK_MODE(SPMD);
        sum++;
        if (i % 3) {
#pragma omp critical(counter)
            count++;
        } else {
#pragma omp critical(counter)
            count += 100;
        }
    }
    CHECK_EQ(count, 66 + 3400);
    CHECK_EQ(sum, 100);
}

DEVICE_TEST(atomics_cover_types_that_no_instruction_does) {
    _Complex double wide = 0;
    _Complex float narrow = 0;
    char byte = 0;
#pragma omp target teams num_teams(2) thread_limit(9) map(wide, narrow, byte)
#pragma omp parallel
    {
        CHECK_MODE(SPMD);
#pragma omp atomic
        wide += __builtin_complex(1.0, 2.0);
#pragma omp atomic
        narrow += __builtin_complex(1.0F, 2.0F);
#pragma omp atomic seq_cst
        byte += 2;
    }
    CHECK(wide == __builtin_complex(18.0, 36.0));
    CHECK(narrow == wide);
    CHECK_EQ(byte, 36);
}

DEVICE_TEST(copyprivate_reaches_every_thread_of_an_spmd_kernel) {
#pragma omp target parallel num_threads(THREADS)
    {
        CHECK_MODE(SPMD);
        int number = 0;
        double values[3] = {0};
#pragma omp single copyprivate(number, values)
        {
            number = 42;
            values[2] = 7;
        }
        CHECK_EQ(number, 42);
        CHECK_EQ(values[2], 7);
    }
}

DEVICE_TEST(a_taskwait_waits_for_an_event_that_another_thread_fulfils) {
    omp_event_handle_t published = 0;
    int result = 0;
#pragma omp target parallel num_threads(2) map(published, result)
    {
        CHECK_MODE(SPMD);
        omp_event_handle_t event = 0;
        if (omp_get_thread_num() == 0) {
#pragma omp task detach(event)
            __atomic_store_n(&published, event, __ATOMIC_RELEASE);
#pragma omp taskwait
            CHECK_EQ(result, 1);
        } else {
            while (!event) event = __atomic_load_n(&published, __ATOMIC_ACQUIRE);
            result = 1;
            omp_fulfill_event(event);
        }
    }
}

DEVICE_TEST(an_untied_task_passes_many_scheduling_points_on_a_small_stack) {
    int children = 0;
#pragma omp target map(children)
    {
        CHECK_MODE(GENERIC);
#pragma omp task untied shared(children)
        while (children < 300) {
#pragma omp task shared(children)
            children++;
        }
#pragma omp taskwait
    }
    CHECK_EQ(children, 300);
}
