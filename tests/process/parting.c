// Workers that share a CPU with a teammate move away, and the program cannot tell.
#include <sched.h>
#include <unistd.h>

#include "process.h"

enum { ROUNDS = 8, REGIONS = 6 };

static cpu_set_t all_cpus;
static _Atomic pid_t members[2];
static signal_count squeezes_wanted, squeezes_done;

// In each round it confines both members to one CPU, and then lets them go.
static void *squeeze_team(void *unused) {
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    for (int round = 1; round <= ROUNDS; round++) {
        await_count(&squeezes_wanted, 2 * round - 1);
        for (int i = 0; i < 2; i++) CHECK_EQ(sched_setaffinity(members[i], sizeof one, &one), 0);
        count_up(&squeezes_done);
        await_count(&squeezes_wanted, 2 * round);
        for (int i = 0; i < 2; i++)
            CHECK_EQ(sched_setaffinity(members[i], sizeof all_cpus, &all_cpus), 0);
        count_up(&squeezes_done);
    }
    return unused;
}

static void ask_for_squeeze(void) { await_count(&squeezes_done, count_up(&squeezes_wanted)); }

// The members spin for each other as OpenBLAS does. Returns how many had all the CPUs.
static int spin_in_turns(void) {
    signal_count turns = {0};
    int unbound = 0;
#pragma omp parallel num_threads(2) reduction(+ : unbound)
    {
        cpu_set_t own;
        members[omp_get_thread_num()] = gettid();
        unbound = sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &all_cpus);
        for (int turn = omp_get_thread_num(); turn < 4; turn += 2) {
            while (count_of(&turns) != turn) continue;
            count_up(&turns);
        }
    }
    return unbound;
}

PROCESS_TEST(the_programs_code_never_runs_in_a_worker_that_is_held_to_a_cpu, "HEDDLE_FOLD=off") {
    CHECK_EQ(sched_getaffinity(0, sizeof all_cpus, &all_cpus), 0);
    pthread_t squeezer = start_thread(squeeze_team, NULL);
    CHECK_EQ(spin_in_turns(), 2);
    for (int round = 0; round < ROUNDS; round++) {
        ask_for_squeeze();
        for (int i = 0; i < 2; i++) spin_in_turns();
        ask_for_squeeze();
        for (int i = 0; i < REGIONS; i++) CHECK_EQ(spin_in_turns(), 2);
    }
    join_thread(squeezer);
}
