// Target regions that run as tasks, and use the task's copies of their variables.
#include <stdio.h>

#include "offload.h"

static __attribute__((noinline)) void submit(int value, int *result, int *gate) {
    int values[20] = {[19] = value};
#pragma omp target nowait firstprivate(values) map(from : result[0 : 1]) depend(in : gate[0])
    *result = values[19];
}

TEST(deferred_region_keeps_its_firstprivate_array_when_the_frame_is_gone) {
    int results[4], gate = 0;
#pragma omp target nowait map(gate) depend(out : gate)
    gate++;
    for (int i = 0; i < 4; i++) submit(i + 1, &results[i], &gate);
#pragma omp taskwait
    for (int i = 0; i < 4; i++) CHECK_EQ(results[i], i + 1);
}

TEST(deferred_regions_on_the_devices_and_the_host_join_a_task_reduction) {
    int sum = 0, bins[2] = {0};
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup task_reduction(+ : sum, bins)
    for (int part = 0; part < 12; part++) {
#pragma omp target nowait in_reduction(+ : sum, bins) device(part % (omp_get_num_devices() + 1))
        for (int i = 0; i < 500; i++) sum++, bins[i % 2]++;
    }
    CHECK(sum == 6000 && bins[0] == 3000 && bins[1] == 3000);
}

// The driver may have a thread for each stream, as the virtual GPU has.
TEST(regions_in_flight_share_a_bounded_set_of_streams) {
    enum { REGIONS = 150 };
    int cells[REGIONS], threads = 0;
    for (int i = 0; i < REGIONS; i++) {
#pragma omp target nowait map(from : cells[i])
        for (volatile int step = 0; step < 2000; step++) cells[i] = i;
    }
#pragma omp taskwait
    for (int i = 0; i < REGIONS; i++) CHECK_EQ(cells[i], i);
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status)) sscanf(line, "Threads: %d", &threads);
    fclose(status);
    CHECK(threads > 0 && threads < 100);
}
