// Errors, the trace, and running without a GPU.
#include <string.h>

#include "offload.h"

static int numbers[8];

SCENARIO(maps_absent_storage_as_present) {
#pragma omp target data map(present, to : numbers[2 : 3])
    {
    }
}

SCENARIO(updates_absent_storage_as_present) {
#pragma omp target update to(present : numbers)
}

SCENARIO(exits_absent_storage_as_present) {
#pragma omp target exit data map(present, from : numbers)
}

TEST(present_modifier_names_the_variable_and_the_line) {
    CHECK_STOPS(maps_absent_storage_as_present, "numbers[2:3] (12 bytes at 0x");
    CHECK_STOPS(maps_absent_storage_as_present, "messages.c:9, but is not present on device 0");
    CHECK_STOPS(updates_absent_storage_as_present, "is not present on device 0");
    CHECK_STOPS(exits_absent_storage_as_present, "is not present on device 0");
}

SCENARIO(extends_a_mapping) {
#pragma omp target data map(to : numbers[0 : 4])
#pragma omp target data map(to : numbers[2 : 4])
    {
    }
}

static void map_length(long length) {
    int *start = numbers;
#pragma omp target enter data map(alloc : start[0 : length])
}

SCENARIO(maps_a_negative_length) { map_length(-1); }
SCENARIO(maps_a_terabyte) { map_length(1L << 38); }

TEST(impossible_mapping_says_why) {
    CHECK_STOPS(extends_a_mapping, "cannot map numbers[2:4]");
    CHECK_STOPS(extends_a_mapping, "it extends beyond the mapping of 16 bytes");
    CHECK_STOPS(maps_a_negative_length, "its length is negative");
    CHECK_STOPS(maps_a_terabyte, "CUDA_ERROR_OUT_OF_MEMORY");
}

static int where_it_runs(int device) {
    int on_host = -1;
#pragma omp target device(device) map(from : on_host)
    on_host = omp_is_initial_device();
    return on_host;
}

SCENARIO(names_a_missing_device) { where_it_runs(7); }
SCENARIO(names_the_invalid_device) { where_it_runs(omp_invalid_device); }

TEST(wrong_device_number_is_an_error) {
    CHECK_STOPS(names_a_missing_device, "names device 7, but the devices are 0 to ");
    CHECK_STOPS(names_the_invalid_device, "omp_invalid_device");
}

PROCESS_TEST(host_may_be_named_even_if_offload_is_mandatory, "OMP_TARGET_OFFLOAD=mandatory") {
    CHECK_EQ(where_it_runs(omp_get_initial_device()), 1);
    CHECK_EQ(where_it_runs(1), 0);
}

SCENARIO(faults_in_a_kernel) {
    int *unmapped = numbers;
#pragma omp target
    *unmapped = 1;
}

SCENARIO(faults_in_a_nowait_kernel) {
    int *unmapped = numbers;
#pragma omp target nowait
    *unmapped = 1;
#pragma omp taskwait
}

TEST(kernel_fault_names_the_region) {
    CHECK_STOPS(faults_in_a_kernel, "(faults_in_a_kernel, line ");
    CHECK_STOPS(faults_in_a_nowait_kernel, "CUDA_ERROR_ILLEGAL_ADDRESS");
}

SCENARIO(runs_on_the_host) {
    int x = 1;
#pragma omp target data map(to : x)
#pragma omp target map(alloc : x) nowait
    x++;
#pragma omp taskwait
    CHECK(x == 2 && omp_get_num_devices() == 0 && where_it_runs(3) == 1);
}

TEST(without_a_gpu_regions_run_on_the_host_in_silence) {
    struct outcome outcome =
        RUN_SCENARIO(runs_on_the_host, "HEDDLE_VGPU_DEVICES=0", "CUDA_VISIBLE_DEVICES=-1");
    CHECK_TEXT(outcome.output, "");
    CHECK_EQ(outcome.status, 0);
    outcome = RUN_SCENARIO(runs_on_the_host, "OMP_TARGET_OFFLOAD=disabled");
    CHECK_TEXT(outcome.output, "");
    CHECK_EQ(outcome.status, 0);
    // An installed driver, if there is one, hides its GPUs.
    outcome = RUN_SCENARIO(runs_on_the_host, "LD_LIBRARY_PATH=", "CUDA_VISIBLE_DEVICES=-1");
    CHECK_TEXT(outcome.output, "");
    CHECK_EQ(outcome.status, 0);
}

TEST(mandatory_offload_without_a_gpu_stops_with_the_reason) {
    CHECK_STOPS(runs_on_the_host, "has no device: ", "OMP_TARGET_OFFLOAD=mandatory",
                "LD_LIBRARY_PATH=", "CUDA_VISIBLE_DEVICES=-1");
}

struct node {
    int *data;
};
#pragma omp declare mapper(struct node n) map(n, n.data[0 : 1])

SCENARIO(is_traced) {
    struct node nodes[3] = {{&numbers[0]}, {&numbers[1]}, {&numbers[2]}};
    int sum = 0;
#pragma omp target data map(to : numbers)
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(4) map(to : nodes)      \
    map(from : sum)
    for (int i = 0; i < 1; i++) sum = *nodes[2].data;
}

static int occurrences(const char *text, const char *part) {
    int count = 0;
    while ((text = strstr(text, part))) count++, text++;
    return count;
}

TEST(trace_lists_each_transfer_and_launch) {
    struct outcome outcome = RUN_SCENARIO(is_traced, "HEDDLE_OFFLOAD_TRACE=1");
    CHECK_EQ(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "heddle: device 0: copy in numbers (32 bytes at 0x");
    CHECK_CONTAINS(outcome.output, "heddle: device 0: launch is_traced, line ");
    CHECK_CONTAINS(outcome.output, "(SPMD, 2 teams of 4 threads) at ");
    CHECK_CONTAINS(outcome.output, "heddle: device 0: copy out sum (4 bytes at 0x");
    // The three nodes and their attached pointers travel together.
    CHECK_EQ(occurrences(outcome.output, "copy in"), 2);
    CHECK_EQ(occurrences(outcome.output, "copy out"), 1);
}
