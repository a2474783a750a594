// No OpenMP call acts on a pending pthread_cancel.
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "process.h"

static void *start_and_print_while_cancelled(void *returned) {
    pthread_cancel(pthread_self());
    atomic_int members = 0;
#pragma omp parallel num_threads(3)
    members++;
    omp_display_affinity("%n");
    omp_set_num_threads(-1); // It warns.
    *(bool *)returned = members == 3 && omp_get_num_places() > 0;
    pthread_testcancel();
    return NULL;
}

SCENARIO(cancelled_thread) {
    CHECK(!setvbuf(stdout, NULL, _IONBF, 0));
    bool returned = false;
    void *result;
    CHECK(!pthread_join(start_thread(start_and_print_while_cancelled, &returned), &result));
    CHECK(returned);
    CHECK(result == PTHREAD_CANCELED);
}

TEST(a_pending_cancellation_outlasts_start_up_messages_and_reports) {
    struct outcome outcome = RUN_SCENARIO(
        cancelled_thread, "OMP_DISPLAY_ENV=true", "OMP_DYNAMIC=perhaps", "OMP_PLACES=cores",
        "KMP_AFFINITY=verbose", "OMP_TOOL_LIBRARIES=libabsent.so", "OMP_TOOL_VERBOSE_INIT=stderr");
    CHECK_EQ(outcome.status, 0);
}
