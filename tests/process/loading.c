// A program without OpenMP that loads libraries with it. Built without -fopenmp.
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "process.h"

typedef int routine(int);

static routine *find(void *library, const char *name) {
    void *address = dlsym(library, name);
    CHECK(address);
    return (routine *)address;
}

static const char *runtime_of(void *library) {
    Dl_info runtime;
    CHECK(dladdr(dlsym(library, "omp_get_max_threads"), &runtime));
    return runtime.dli_fname;
}

static void *load_plugin(void) {
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_NOW);
    if (!plugin) check_fail(__FILE__, __LINE__, "%s", dlerror());
    CHECK_CONTAINS(runtime_of(plugin), "libomp-heddle");
    return plugin;
}

// The loader takes a copy for another library. Its descriptor stays open, to keep its name unique.
static void *load_copy(const char *path, int flags) {
    char name[40];
    int original = open(path, O_RDONLY), copy = memfd_create("library", 0);
    CHECK(original >= 0 && copy >= 0);
    while (sendfile(copy, original, NULL, 1 << 20) > 0) continue;
    close(original);
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return dlopen(name, RTLD_NOW | flags);
}

static void *load_use_and_unload(void *unused) {
    for (int round = 0; round < 25; round++) {
        void *plugin = load_plugin();
        CHECK_EQ(find(plugin, "plugin_team_size")(3), 3);
        CHECK_EQ(dlclose(plugin), 0);
    }
    return unused;
}

PROCESS_TEST(a_plugin_is_loaded_and_unloaded_again_and_again_on_the_same_workers) {
    CHECK(!dlsym(RTLD_DEFAULT, "omp_get_max_threads"));
    load_use_and_unload(NULL);
    await_thread_count(3); // A team that has folded leaves its overseer for a moment.
}

PROCESS_TEST(threads_that_load_a_plugin_at_once_end_after_it_is_gone) {
    run_in_threads(4, load_use_and_unload);
    await_thread_count(1);
}

PROCESS_TEST(a_plugin_opens_regions_while_it_is_loaded_and_unloaded, "WORK_WHILE_LOADING=1") {
    load_use_and_unload(NULL);
}

PROCESS_TEST(a_plugin_opens_bound_regions_while_it_is_loaded, "WORK_WHILE_LOADING=1",
             "OMP_PLACES=cores") {
    load_use_and_unload(NULL);
}

// A program that names `environ` has a copy of its own, which such a plugin does not see.
PROCESS_TEST(settings_reach_a_plugin_that_is_bound_deeply, "OMP_NUM_THREADS=7") {
    CHECK(*environ);
    CHECK_EQ(find(dlopen(getenv("PLUGIN"), RTLD_NOW | RTLD_DEEPBIND), "plugin_max_threads")(0), 7);
}

PROCESS_TEST(loading_and_asking_start_no_thread_and_bind_none, "OMP_PROC_BIND=close") {
    int cpus = allowed_cpus();
    CHECK(find(load_plugin(), "plugin_max_threads")(0) >= 1);
    CHECK_EQ(allowed_cpus(), cpus);
    CHECK_EQ(process_figure("Threads"), 1);
}

PROCESS_TEST(the_runtime_loads_and_works_once_static_tls_is_used_up) {
    for (int copies = 0; load_copy(getenv("STATIC_TLS_LIBRARY"), 0); copies++)
        if (copies == 800) SKIP("static TLS does not run out");
    CHECK_CONTAINS(dlerror(), "static TLS");
    run_in_threads(2, load_use_and_unload);
    // Each new worker allocates its thread-local data, and some must make a heap for that first.
    CHECK_EQ(find(load_plugin(), "plugin_team_size")(64), 64);
}

static void count_member(void *members) { count_up(members); }

static void *use_both_copies(void *unused) {
    void *plugin = load_plugin(), *copy = load_copy(runtime_of(plugin), RTLD_DEEPBIND);
    CHECK(copy);
    void (*open_region)(void (*)(void *), void *, unsigned, unsigned) =
        dlsym(copy, "GOMP_parallel");
    for (int round = 1; round <= 5; round++) {
        signal_count members = {0};
        open_region(count_member, &members, 3, 0);
        CHECK_EQ(count_of(&members), 3);
        CHECK_EQ(find(plugin, "plugin_team_size")(2), 2);
    }
    CHECK_EQ(dlclose(copy), 0);
    return unused;
}

PROCESS_TEST(a_second_copy_of_the_runtime_works_beside_the_first) {
    run_in_threads(1, use_both_copies);
    await_thread_count(1);
}
