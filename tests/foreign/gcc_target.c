// A program that GCC built for NVIDIA's GPUs. Its own libgomp runs it on the virtual one.
#include <dirent.h>
#include <stdio.h>

#include "deferred_work.h"

TEST(a_reduction_runs_on_the_gpu) {
    long sum = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
    for (int i = 1; i <= 1000; i++) sum += omp_is_initial_device() ? 0 : i;
    CHECK_EQ(sum, 500500);
}

// On libgomp alone the region would wait for the event before the thread could fulfil it.
TEST(a_deferred_region_waits_for_an_event_of_the_host) {
    int value = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t event;
#pragma omp task detach(event) depend(out : value)
        value = 1;
        int factor[] = {7};
#pragma omp target map(value) firstprivate(factor) nowait depend(inout : value)
        value *= factor[0];
        factor[0] = 0;
        omp_fulfill_event(event);
    }
    CHECK_EQ(value, 7);
}

// GCC 12's libgomp has neither routine.
TEST(newer_routines_work_on_libgomp_s_devices) {
    void *(*mapped)(const void *, int) = dlsym(RTLD_DEFAULT, "omp_get_mapped_ptr");
    void *(*fill)(void *, int, size_t, int) = dlsym(RTLD_DEFAULT, "omp_target_memset");
    char text[] = "abcd";
#pragma omp target data map(text)
    fill(mapped(&text[1], 0), '-', 2, 0);
    CHECK_TEXT(text, "a--d");
    CHECK(!mapped(text, 0));
}

TEST(a_region_that_no_image_holds_runs_on_heddle_s_threads) {
    int (*count_threads)(void) = dlsym(dlopen("./gcc-host-only.so", RTLD_NOW), "count_threads");
#pragma omp parallel num_threads(2)
    CHECK_EQ(count_threads(), 3);
}

static int count_entries(const char *path) {
    int count = 0;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

SCENARIO(offloads) {
    int on_host = -1;
#pragma omp target map(on_host) nowait
    on_host = omp_is_initial_device();
#pragma omp taskwait
    printf("on host: %d, threads: %d", on_host, count_entries("/proc/self/task"));
}

TEST(libgomp_starts_no_thread) {
    CHECK_TEXT(RUN_SCENARIO(offloads).output, "on host: 0, threads: 2"); // One is the driver's.
}

TEST(without_a_device_regions_run_on_the_host_unless_they_must_not) {
    CHECK_TEXT(RUN_SCENARIO(offloads, "HEDDLE_VGPU_DEVICES=0").output, "on host: 1, threads: 1");
    CHECK_TEXT(RUN_SCENARIO(offloads, "OMP_TARGET_OFFLOAD=disabled").output,
               "on host: 1, threads: 1");
    struct outcome outcome =
        RUN_SCENARIO(offloads, "HEDDLE_VGPU_DEVICES=0", "OMP_TARGET_OFFLOAD=mandatory");
    CHECK_CONTAINS(outcome.output, "libgomp-plugin-nvptx1");
    CHECK_EQ(outcome.status, 1);
}

SCENARIO(follows_a_host_pointer) {
    int value = 0;
    struct {
        int *pointer;
    } holder = {&value};
#pragma omp target map(to : holder)
    *holder.pointer = 1;
}

TEST(the_virtual_gpu_reports_the_bugs_of_gcc_s_programs_too) {
    struct outcome outcome = RUN_SCENARIO(follows_a_host_pointer);
    CHECK_CONTAINS(outcome.output, "a host pointer that is not mapped");
    CHECK_CONTAINS(outcome.output, "in kernel follows_a_host_pointer");
    CHECK(outcome.status != 0);
}
