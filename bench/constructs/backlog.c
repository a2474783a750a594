// The process's peak memory when a producer is far ahead of the threads that run its tasks.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

static _Atomic bool all_produced;

// getrusage would count the peak of the process that started this one.
static double peak_mib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    long kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0) kib = strtol(line + 6, NULL, 10);
    fclose(status);
    REQUIRE(kib > 0);
    return (double)kib / 1024;
}

// Gives up after a while, since a runtime may hold the producer back until this thread goes on.
static void hold_until_all_produced(long most_ms) {
    for (long ms = 0; ms < most_ms && !all_produced; ms++) usleep(1000);
}

BENCHMARK(queue_memory, "MiB", 1000000, 1000) {
    all_produced = false;
#pragma omp parallel
    if (omp_get_thread_num() == 0) {
        for (long i = 0; i < count; i++) {
#pragma omp task
            tally++;
        }
        all_produced = true;
    } else {
        hold_until_all_produced(count / 1000);
    }
    REQUIRE(collect_tallies().total == count);
    return peak_mib();
}

BENCHMARK(chain_memory, "MiB", 500000, 1000) {
    long position = 0;
    all_produced = false;
#pragma omp parallel
#pragma omp single
    {
        for (long i = 0; i < count; i++) {
#pragma omp task depend(inout : position)
            {
                if (i == 0) hold_until_all_produced(count / 1000);
                REQUIRE(position++ == i);
            }
        }
        all_produced = true;
    }
    REQUIRE(position == count);
    return peak_mib();
}
