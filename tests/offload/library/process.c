// Shared libraries, dlopen, fork and exit.
#include <dirent.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "offload.h"

int linked_add(int *x, int amount);

TEST(shared_library_works_on_the_programs_mappings) {
    int x = 1;
#pragma omp target data map(to : x)
    {
        CHECK_EQ(linked_add(&x, 2), 1);
        CHECK(x == 1 && on_device(&x) == 3);
    }
}

struct plugin {
    void *handle;
    int (*count_calls)(void);
};

static struct plugin open_plugin(void) {
    struct plugin plugin = {.handle = dlopen(PLUGIN, RTLD_NOW)};
    CHECK(plugin.handle);
    plugin.count_calls = (int (*)(void))dlsym(plugin.handle, "count_calls");
    return plugin;
}

SCENARIO(opens_the_plugin_twice) {
    for (int round = 0; round < 2; round++) {
        struct plugin plugin = open_plugin();
        CHECK_EQ(plugin.count_calls(), 101);
        CHECK_EQ(plugin.count_calls(), 102);
        const void *variable = dlsym(plugin.handle, "tally");
        CHECK(PRESENT(variable));
        CHECK_EQ(dlclose(plugin.handle), 0);
        CHECK(!PRESENT(variable));
    }
}

TEST(dlclose_runs_device_destructors_and_dlopen_starts_afresh) {
    struct outcome outcome = RUN_SCENARIO(opens_the_plugin_twice);
    CHECK_TEXT(outcome.output, "device tally 102\ndevice tally 102\n");
    CHECK_EQ(outcome.status, 0);
}

SCENARIO(opens_the_plugin_while_other_threads_launch) {
#pragma omp parallel num_threads(3)
    for (int round = 0; round < 6; round++) {
        int x = round;
        if (omp_get_thread_num() > 0) {
            for (int i = 0; i < 10; i++) linked_add(&x, 1);
            CHECK_EQ(x, round + 10);
        } else {
            struct plugin plugin = open_plugin();
            CHECK_EQ(plugin.count_calls(), 101);
            dlclose(plugin.handle);
        }
    }
}

TEST(plugins_come_and_go_while_other_threads_launch) {
    struct outcome outcome = RUN_SCENARIO(opens_the_plugin_while_other_threads_launch);
    CHECK_CONTAINS(outcome.output, "device tally 101");
    CHECK_EQ(outcome.status, 0);
}

static void add_at_exit(void) {
    int x = 1;
    int on_gpu = linked_add(&x, 1);
    printf("handler got %d on %s\n", x, on_gpu ? "the GPU" : "the host");
}

SCENARIO(exits_with_a_handler_and_a_plugin) {
    CHECK_EQ(open_plugin().count_calls(), 101);
    CHECK_EQ(atexit(add_at_exit), 0);
}

TEST(exit_handlers_use_the_device_before_its_destructors_run) {
    struct outcome outcome = RUN_SCENARIO(exits_with_a_handler_and_a_plugin);
    CHECK_TEXT(outcome.output, "handler got 2 on the GPU\ndevice tally 101\n");
    CHECK_EQ(outcome.status, 0);
}

static void pause_hard(void) { printf("paused: %d\n", omp_pause_resource(omp_pause_hard, 0)); }

SCENARIO(pauses_after_the_driver_has_ended) {
    static int x;
    CHECK_EQ(atexit(pause_hard), 0);
#pragma omp target enter data map(to : x)
#pragma omp target nowait
    x++;
#pragma omp taskwait
    CHECK_EQ(open_plugin().count_calls(), 101);
}

TEST(a_hard_pause_may_come_after_the_driver_has_ended) {
    struct outcome outcome = RUN_SCENARIO(pauses_after_the_driver_has_ended);
    CHECK_TEXT(outcome.output, "device tally 101\npaused: 0\n");
    CHECK_EQ(outcome.status, 0);
}

static int count_cpus(pid_t thread) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(thread, sizeof cpus, &cpus), 0);
    return CPU_COUNT(&cpus);
}

PROCESS_TEST(the_driver_s_threads_do_not_inherit_the_cpu_of_a_bound_thread, "OMP_NUM_THREADS=1") {
    int all = count_cpus(0), x = 0;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    CHECK(linked_add(&x, 1));
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread) CHECK_EQ(count_cpus(thread), thread == getpid() ? 1 : all);
    }
    closedir(threads);
}

SCENARIO(exits_with_a_region_in_flight) {
#pragma omp target parallel num_threads(1) nowait
    {
        for (volatile int i = 0; i < 200000; i++) {
        }
        printf("the region ended\n");
    }
}

TEST(exit_waits_for_nowait_regions) {
    struct outcome outcome = RUN_SCENARIO(exits_with_a_region_in_flight);
    CHECK_TEXT(outcome.output, "the region ended\n");
    CHECK_EQ(outcome.status, 0);
}

// Says whether the child's region ran on the GPU.
static bool run_in_child(void) {
    pid_t child = fork();
    if (child == 0) {
        int x = 1, on_gpu = linked_add(&x, 1);
        CHECK_EQ(x, 2);
        exit(10 + on_gpu);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) >= 10);
    return WEXITSTATUS(status) == 11;
}

SCENARIO(forks_before_and_after_using_the_gpu) {
    int x = 0;
    CHECK(run_in_child());
    CHECK(linked_add(&x, 1));
    CHECK(!run_in_child());
    CHECK(linked_add(&x, 1) && x == 2);
}

TEST(child_has_the_gpu_only_if_its_parent_had_not_used_it) {
    struct outcome outcome = RUN_SCENARIO(forks_before_and_after_using_the_gpu);
    CHECK_CONTAINS(outcome.output, "run on the host: the process was forked");
    CHECK_EQ(outcome.status, 0);
}
