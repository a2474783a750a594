// How loops and tasks use the placement of a team, on described machines.
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binding.h"
#include "check.h"

// In this order of places, threads 3, 2 and 1 are ever further from thread 0: they share its core,
// its package and nothing.
#define NEAREST_LAST "HWLOC_SYNTHETIC=package:2 core:2 pu:2", "OMP_PLACES={0},{4},{2},{1}"
enum { THREADS = 4 };

PROCESS_TEST(a_task_thief_robs_the_nearest_thread_first, NEAREST_LAST) {
    atomic_int spawned = 0, first_victim = 0;
#pragma omp parallel num_threads(THREADS)
    {
        int self = omp_get_thread_num();
        if (self) {
#pragma omp task
            atomic_compare_exchange_strong(&first_victim, &(int){0}, self);
            spawned++;
        }
        while (self ? !first_victim : spawned < THREADS - 1) sched_yield();
#pragma omp barrier
    }
    CHECK_EQ(first_victim, 3);
}

// GCC's loops always hand out their chunks in rising order, so only clang's have ranges.
#ifdef __clang__

static atomic_bool holding_workers;

static void hold_workers(void) {
    while (holding_workers && gettid() != getpid()) sched_yield();
}

// The workers are stopped in the call that binds them, before they have seen anything of the
// region. The primary thread nevertheless knows where each is, and robs the nearest first.
PROCESS_TEST(delayed_workers_are_already_placed_for_their_teammates, NEAREST_LAST,
             "HWLOC_THISSYSTEM=1", "KMP_AFFINITY=norespect") {
    enum { SHARE = 100, ITERATIONS = THREADS * SHARE };
    instead_of_binding = hold_workers;
#pragma omp parallel num_threads(THREADS) proc_bind(master)
    CHECK_EQ(omp_get_place_num(), 0);

    int owners[THREADS], found = 0, done = 0;
    holding_workers = true;
#pragma omp parallel num_threads(THREADS) proc_bind(close)
    {
        CHECK(omp_get_thread_num() == 0 || !holding_workers);
#pragma omp for schedule(nonmonotonic : dynamic) nowait
        for (int i = 0; i < ITERATIONS; i++) {
            if (i % SHARE == SHARE / 2) owners[found++] = i / SHARE;
            done++;
        }
        holding_workers = false;
        CHECK_EQ(omp_get_place_num(), omp_get_thread_num());
    }
    CHECK_EQ(done, ITERATIONS);
    for (int i = 0; i < THREADS; i++) CHECK_EQ(owners[i], (THREADS - i) % THREADS);
}

// Prints where the second thread's range of 900 iterations begins, to the nearest fifty.
SCENARIO(find_second_range) {
    atomic_int begun = 0;
#pragma omp parallel num_threads(2)
    {
        bool first = true;
#pragma omp for schedule(nonmonotonic : runtime)
        for (int i = 0; i < 900; i++) {
            if (first && omp_get_thread_num() == 1) printf("%d", (i + 25) / 50 * 50);
            begun += first;
            first = false;
            while (begun < 2) sched_yield();
        }
    }
}

// Sets `setting` to an HWLOC_XMLFILE with two CPUs, the first half as fast as the second.
static void describe_hybrid(char *setting, size_t size) {
#define OBJECT(type, index, cpus)                                                                  \
    "<object type=\"" type "\" os_index=\"" index "\" cpuset=\"" cpus "\" complete_cpuset=\"" cpus \
    "\" nodeset=\"0x1\" complete_nodeset=\"0x1\">"
    int file = memfd_create("hybrid.xml", 0);
    dprintf(file, "<topology version=\"2.0\">%s%s</object>%s</object>%s</object></object>",
            OBJECT("Machine", "0", "0x3"), OBJECT("NUMANode", "0", "0x3"), OBJECT("PU", "0", "0x1"),
            OBJECT("PU", "1", "0x2"));
    for (int cpus = 1; cpus <= 2; cpus++)
        dprintf(file,
                "<cpukind cpuset=\"%#x\" forced_efficiency=\"%d\">"
                "<info name=\"LinuxCapacity\" value=\"%d\"/></cpukind>",
                cpus, cpus, 512 * cpus);
    dprintf(file, "</topology>\n");
    snprintf(setting, size, "HWLOC_XMLFILE=/proc/self/fd/%d", file);
}

TEST(loop_ranges_are_weighted_by_the_capacity_of_cores) {
    static const char *const cases[][3] = {{"OMP_SCHEDULE=dynamic", "OMP_PROC_BIND=true", "600"},
                                           {"OMP_SCHEDULE=auto", "OMP_PROC_BIND=true", "600"},
                                           {"OMP_SCHEDULE=static", "OMP_PROC_BIND=true", "450"},
                                           {"OMP_SCHEDULE=dynamic", "OMP_PROC_BIND=false", "450"}};
    char machine[64];
    describe_hybrid(machine, sizeof machine);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct outcome outcome = RUN_SCENARIO(find_second_range, machine, cases[i][0], cases[i][1]);
        CHECK_TEXT(outcome.output, cases[i][2]);
    }
}

#endif
