// libomp's settings that change what a program sees.
#include <fenv.h>

#include "support.h"

#ifdef __clang__

static int count_own_cpus(void) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return CPU_COUNT(&cpus);
}

PROCESS_TEST(reset_unbinds_the_initial_thread_after_each_outermost_region,
             "KMP_AFFINITY=reset,granularity=fine,compact", "OMP_MAX_ACTIVE_LEVELS=2") {
    int before = count_own_cpus();
    if (before < 2) SKIP("needs two CPUs");
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2)
        {
            CHECK_EQ(members_of_team(2), 2);
            CHECK_EQ(count_own_cpus(), 1);
        }
        CHECK_EQ(count_own_cpus(), before);
    }
}

PROCESS_TEST(workers_may_keep_their_own_rounding_mode, "KMP_INHERIT_FP_CONTROL=false") {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) fesetround(FE_UPWARD);
#pragma omp parallel num_threads(2)
    CHECK_EQ(fegetround(), omp_get_thread_num() == 1 ? FE_UPWARD : FE_TONEAREST);
}

PROCESS_TEST(a_greedy_static_schedule_leaves_the_last_thread_the_rest,
             "KMP_SCHEDULE=static,greedy;guided,analytical", "OMP_SCHEDULE=static") {
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(static)
        for (int i = 0; i < 10; i++) CHECK_EQ(omp_get_thread_num(), i / 3);
#pragma omp for schedule(runtime)
        for (int i = 0; i < 10; i++) CHECK_EQ(omp_get_thread_num(), i / 3);
    }
}

PROCESS_TEST(a_forced_tree_adds_in_the_same_order_every_time, "KMP_FORCE_REDUCTION=tree") {
    static const double terms[] = {1e16, 1, -1e16, 1};
    double first = 0;
    for (int round = 0; round < 8; round++) {
        double sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
        {
            pause_microseconds((omp_get_thread_num() + round) % 4 * 500L);
            sum += terms[omp_get_thread_num()];
        }
        if (round == 0) first = sum;
        CHECK(sum == first);
    }
}

PROCESS_TEST(a_switch_may_be_one_letter, "OMP_CANCELLATION=y") { CHECK(omp_get_cancellation()); }

#endif
