// Fails each allocation and each thread creation of a workload in turn. The program must go on to
// the right result, or stop with one message; it must not crash or hang.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inject.h"
#include "support.h"

enum { STATUS_NO_FAULT_LEFT = 3 };

static void use_loops(void) {
    int cells[40] = {0}, sum = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp for ordered(1) schedule(dynamic)
        for (int i = 1; i < 40; i++) {
#pragma omp ordered depend(sink : i - 1)
            cells[i] = cells[i - 1] + 1;
#pragma omp ordered depend(source)
        }
        for (int loop = 0; loop < 20; loop++) {
#pragma omp for schedule(dynamic) reduction(+ : sum) nowait
            for (int i = 0; i < 40; i++) sum += cells[i];
        }
    }
    CHECK_EQ(sum, 20 * 780);
}

static void use_tasks(void) {
    int cells[60] = {0}, sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : cells[0])
        omp_set_num_threads(2);
        for (int i = 1; i < 60; i++) {
#pragma omp task depend(in : cells[i - 1]) depend(mutexinoutset : cells[i]) priority(i % 3)
            cells[i] = cells[i - 1] + 1;
        }
        omp_fulfill_event(event);
#pragma omp taskwait
#pragma omp taskloop reduction(+ : sum) num_tasks(6)
        for (int i = 0; i < 60; i++) sum += cells[i];
    }
    CHECK_EQ(sum, 1770);
}

static void use_leagues(void) {
    int sum = 0, step[1] = {2};
#pragma omp teams distribute parallel for num_teams(3) thread_limit(2) reduction(+ : sum)
    for (int i = 0; i < 50; i++) sum++;
#pragma omp target firstprivate(step) map(tofrom : sum) nowait
    sum += step[0];
#pragma omp taskwait
    CHECK_EQ(sum, 52);
}

SCENARIO(workload) {
    exercise_team(2);
    exercise_team(5);
#pragma omp parallel num_threads(2)
    exercise_team(2);
    use_loops();
    use_tasks();
    use_leagues();
    omp_pause_resource_all(omp_pause_hard);
    exercise_team(3);
    _exit(fault_was_injected() ? EXIT_SUCCESS : STATUS_NO_FAULT_LEFT);
}

// Counts the lines of the output that contain `part`, or returns -1 if one is not Heddle's.
static int count_messages(const char *output, const char *part) {
    int count = 0;
    for (const char *line = output; *line;) {
        const char *end = strchr(line, '\n');
        if (!end || strncmp(line, "heddle: ", strlen("heddle: ")) != 0) return -1;
        count += memmem(line, end - line, part, strlen(part)) != NULL;
        line = end + 1;
    }
    return count;
}

static void fail_each_call(char kind, bool repeat) {
    int number = 1;
    for (;; number++) {
        char fault[40];
        snprintf(fault, sizeof fault, "FAULT=%c %d %d", kind, number, repeat);
        struct outcome outcome =
            RUN_SCENARIO(workload, fault, "OMP_NUM_THREADS=2,2", "OMP_MAX_TASK_PRIORITY=2");
        if (outcome.status == STATUS_NO_FAULT_LEFT) break;
        int stops = count_messages(outcome.output, "error: out of memory");
        bool went_on = outcome.status == 0 && stops == 0;
        bool stopped = outcome.status == 1 && stops == 1 && kind == 'm';
        if (!went_on && !stopped)
            check_fail(__FILE__, __LINE__, "%s gave status %d and: %s", fault, outcome.status,
                       outcome.output);
    }
    printf("%d calls failed in turn\n", number - 1);
    CHECK(number > 5);
}

TEST(one_refused_allocation_is_survived_or_reported) { fail_each_call('m', false); }
TEST(memory_that_runs_out_for_good_is_survived_or_reported) { fail_each_call('m', true); }
TEST(one_refused_thread_is_survived) { fail_each_call('t', false); }
TEST(threads_that_run_out_for_good_are_survived) { fail_each_call('t', true); }
