// A program without device code opens a library that has some.
#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static int is_from_system(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    return strstr(object->dlpi_name, "-linux-gnu/libgomp.so") ||
           strstr(object->dlpi_name, "/libomptarget.so.19");
}

static int call(void *library, const char *name) { return ((int (*)(void))dlsym(library, name))(); }

static int count_cpus(void) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    return CPU_COUNT(&cpus);
}

PROCESS_TEST(the_other_library_comes_only_with_device_code, "OMP_NUM_THREADS=2") {
    CHECK_EQ(omp_get_num_devices(), 0);
    CHECK(!dl_iterate_phdr(is_from_system, NULL));
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(PLUGIN, RTLD_NOW);
        CHECK(library && dl_iterate_phdr(is_from_system, NULL));
        CHECK(call(library, "has_device"));
        CHECK_EQ(call(library, "count_threads"), 3);
        CHECK_EQ(dlclose(library), 0);
    }
}

SCENARIO(opens_it_on_all_cpus) {
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    omp_get_max_threads();
    sched_setaffinity(0, sizeof all, &all);
    int before = count_cpus();
    CHECK(dlopen(PLUGIN, RTLD_NOW));
    CHECK_EQ(count_cpus(), before);
    CHECK_TEXT(getenv("OMP_PLACES"), "threads");
}

TEST(the_other_library_binds_no_thread_and_displays_no_settings) {
    struct outcome outcome =
        RUN_SCENARIO(opens_it_on_all_cpus, "OMP_PLACES=threads", "OMP_DISPLAY_ENV=true");
    CHECK_EQ(outcome.status, 0);
    const char *display = strstr(outcome.output, "ENVIRONMENT BEGIN");
    CHECK(display && !strstr(display + 1, "ENVIRONMENT BEGIN"));
}
