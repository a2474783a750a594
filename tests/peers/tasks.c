// Target tasks on the host.
#include "support.h"

#ifdef __clang__

static signal_count met;

static void meet(int count) {
    count_up(&met);
    await_count(&met, count);
}

PROCESS_TEST(target_tasks_run_beside_their_creator_and_each_other) {
    int results[3] = {0};
    for (int i = 0; i < 3; i++) {
#pragma omp target nowait map(from : results[i])
        {
            meet(4);
            results[i] = 1 + i;
        }
    }
    meet(4);
#pragma omp taskwait
    CHECK(results[0] == 1 && results[1] == 2 && results[2] == 3);
}

PROCESS_TEST(a_target_task_runs_while_every_member_is_busy) {
#pragma omp parallel num_threads(2)
    {
#pragma omp target nowait
        meet(4);
        meet(4);
    }
}

PROCESS_TEST(a_setting_runs_target_tasks_on_their_creator, "LIBOMP_USE_HIDDEN_HELPER_TASK=0") {
    pthread_t runner = 0;
#pragma omp target nowait map(from : runner)
    runner = pthread_self();
#pragma omp taskwait
    CHECK(pthread_equal(runner, pthread_self()));
}

#endif
