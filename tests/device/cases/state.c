// Control variables, nested regions and the query routines.
#include "device_check.h"

#pragma omp begin declare target
static void check_levels(int level, int thread, int threads);
static void (*volatile descend)(int, int, int) = check_levels;
#pragma omp end declare target

static void check_levels(int level, int thread, int threads) {
    CHECK_EQ(omp_get_level(), level);
    CHECK_EQ(omp_get_active_level(), 1);
    CHECK_EQ(omp_get_num_threads(), level == 1 ? threads : 1);
    for (int i = -1; i <= level + 1; i++) {
        bool exists = i >= 0 && i <= level;
        CHECK_EQ(omp_get_ancestor_thread_num(i), !exists ? -1 : i == 1 ? thread : 0);
        CHECK_EQ(omp_get_team_size(i), !exists ? -1 : i == 1 ? threads : 1);
    }
    if (level > thread % 7) return;
#pragma omp parallel num_threads(4)
    descend(level + 1, thread, threads);
    CHECK_EQ(omp_get_level(), level);
    CHECK_EQ(omp_get_thread_num(), level == 1 ? thread : 0);
}

DEVICE_TEST(levels_ancestors_and_team_sizes_are_right_at_any_depth) {
#pragma omp target parallel num_threads(35)
    {
        CHECK_MODE(SPMD);
        descend(1, omp_get_thread_num(), 35);
    }
#pragma omp target thread_limit(64)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK_EQ(omp_get_level(), 0);
        CHECK_EQ(omp_get_team_size(0), 1);
#pragma omp parallel num_threads(35)
        descend(1, omp_get_thread_num(), 35);
    }
}

// LLVM 19's runtime gives the second region one thread here, and runs its body 64 times.
DEVICE_TEST(a_region_after_a_nested_one_has_the_threads_that_it_asks_for) {
    int nested = 0, runs = 0;
#pragma omp target teams num_teams(1) thread_limit(64) map(nested, runs)
    {
#pragma omp parallel
        if (omp_get_thread_num() == 5) {
#pragma omp parallel
            nested = omp_get_level();
        }
#pragma omp parallel num_threads(32)
        {
            CHECK_MODE(CONVERTIBLE);
            CHECK_EQ(omp_get_num_threads(), 32);
#pragma omp atomic
            runs++;
        }
    }
    CHECK_EQ(nested, 2);
    CHECK_EQ(runs, 32);
}

static void set_controls(int value) {
    omp_set_num_threads(value);
    omp_set_schedule(omp_sched_guided | omp_sched_monotonic, value);
    omp_set_default_device(value);
    omp_set_dynamic(value % 2);
}

static void check_controls(int value) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    CHECK_EQ(kind, omp_sched_guided | omp_sched_monotonic);
    CHECK_EQ(chunk, value);
    CHECK_EQ(omp_get_max_threads(), value);
    CHECK_EQ(omp_get_default_device(), value);
    CHECK_EQ(omp_get_dynamic(), value % 2);
}

DEVICE_TEST(a_change_reaches_only_its_own_thread_and_ends_with_its_region) {
#pragma omp target teams num_teams(2) thread_limit(40)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        int base = 34 + 2 * omp_get_team_num();
        set_controls(base);
        for (int round = 0; round < 2; round++) {
#pragma omp parallel
            {
                int own = omp_get_thread_num();
                CHECK_EQ(omp_get_num_threads(), base);
                check_controls(base);
                if (own % 2) set_controls(own);
#pragma omp barrier
#pragma omp parallel
                {
                    check_controls(own % 2 ? own : base);
                    set_controls(77);
                }
                check_controls(own % 2 ? own : base);
            }
            check_controls(base);
        }
    }
}

DEVICE_TEST(a_change_in_a_task_ends_with_the_task) {
#pragma omp target thread_limit(4)
    {
        CHECK_MODE(GENERIC);
        set_controls(4);
#pragma omp task
        set_controls(9);
        check_controls(4);
#pragma omp parallel
        {
#pragma omp task if (0)
            set_controls(9);
            check_controls(4);
        }
    }
}

DEVICE_TEST(without_active_levels_a_region_has_one_thread) {
#pragma omp target
    {
        CHECK_MODE(GENERIC);
        CHECK_EQ(omp_get_max_active_levels(), 1);
        omp_set_max_active_levels(0);
#pragma omp parallel
        CHECK_EQ(omp_get_num_threads(), 1);
        omp_set_max_active_levels(5);
        CHECK_EQ(omp_get_max_active_levels(), omp_get_supported_active_levels());
    }
}

DEVICE_TEST(the_device_knows_itself_and_the_host) {
    int devices = omp_get_num_devices(), device = omp_get_default_device();
#pragma omp target
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK(!omp_is_initial_device());
        CHECK_EQ(omp_get_device_num(), device);
        CHECK_EQ(omp_get_num_devices(), devices);
        CHECK_EQ(omp_get_initial_device(), devices);
        CHECK(omp_get_num_procs() >= omp_get_thread_limit());
        CHECK(omp_get_num_teams() == 1 && omp_get_team_num() == 0);
        CHECK(omp_get_num_places() == 0 && omp_get_place_num() == -1);
        CHECK(!omp_get_cancellation() && !omp_get_nested() && !omp_get_max_task_priority());
    }
}

DEVICE_TEST(time_passes) {
#pragma omp target parallel num_threads(1)
    {
        CHECK_MODE(SPMD);
        double start = omp_get_wtime();
        while (omp_get_wtime() == start) continue;
        CHECK(omp_get_wtime() > start && omp_get_wtick() > 0);
    }
}

DEVICE_TEST(a_thread_describes_itself_by_an_affinity_format) {
    char lines[3][40], format[8];
#pragma omp target parallel num_threads(3)
    {
        CHECK_MODE(SPMD);
#pragma omp single
        omp_set_affinity_format("%n/%{num_threads} [%0.3L|%.3a|%3t] %% %q");
        omp_capture_affinity(lines[omp_get_thread_num()], sizeof *lines, NULL);
#pragma omp single
        CHECK_EQ(omp_get_affinity_format(format, sizeof format), 40);
    }
    CHECK_TEXT(lines[2], "2/3 [001|  0|0  ] % undefined");
    CHECK_TEXT(format, "%n/%{nu");
}
