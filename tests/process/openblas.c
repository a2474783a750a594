// OpenBLAS's jobs on the workers, with a stand-in library that checks the rules of its source.
#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>

#include "openblas_stand_in.h"
#include "support.h"

static const struct stand_in *load(const char *config) {
    setenv("STAND_IN_CONFIG", config, true);
    const struct stand_in *library = dlsym(dlopen(getenv("STAND_IN"), RTLD_NOW), "stand_in");
    CHECK(library);
    return library;
}

static const char GOOD[] = "OpenBLAS 0.3.30 DYNAMIC_ARCH NO_AFFINITY Haswell MAX_THREADS=8";

static void open_regions(int count) {
    for (int i = 0; i < count; i++) CHECK_EQ(members_of_team(3), 3);
}

static const struct stand_in *load_and_open_regions(const char *config) {
    const struct stand_in *library = load(config);
    open_regions(2);
    return library;
}

// `multiply` returns how many jobs ran on the library's own threads.
PROCESS_TEST(jobs_run_on_the_workers_of_a_thread_that_has_some) {
    const struct stand_in *library = load(GOOD);
    CHECK_EQ(library->multiply(3), 2);
    open_regions(2);
    for (int jobs = 1; jobs <= STAND_IN_THREADS; jobs++) CHECK_EQ(library->multiply(jobs), 0);
}

PROCESS_TEST(jobs_that_wait_for_each_other_end_in_a_folded_team, "HEDDLE_FOLD=always") {
    const struct stand_in *library = load_and_open_regions(GOOD);
    for (int i = 0; i < 20; i++) {
        open_regions(50);
        CHECK_EQ(library->multiply(2 + i % 3), 0);
    }
}

PROCESS_TEST(a_library_that_is_loaded_late_is_found) {
    open_regions(5000);
    const struct stand_in *library = load(GOOD);
    open_regions(4096);
    CHECK_EQ(library->multiply(3), 0);
}

static const struct stand_in *shared;

static void *multiply_without_workers(void *unused) {
    CHECK_EQ(shared->multiply(3), 2);
    return unused;
}

PROCESS_TEST(jobs_stay_with_the_library_where_no_workers_are_at_hand) {
    shared = load_and_open_regions(GOOD);
    join_thread(start_thread(multiply_without_workers, NULL));
#pragma omp parallel num_threads(2)
    multiply_without_workers(NULL);
    fesetround(FE_UPWARD);
    multiply_without_workers(NULL);
    fesetround(FE_TONEAREST);
    omp_set_max_active_levels(0);
    multiply_without_workers(NULL);
}

static void *multiply_or_factorize(void *index) {
    open_regions(1);
    for (int i = 0; i < 200; i++) (*(int *)index ? shared->multiply : shared->factorize)(2 + i % 3);
    return NULL;
}

PROCESS_TEST(calls_from_several_threads_never_share_a_buffer) {
    shared = load_and_open_regions(GOOD);
    run_in_threads(3, multiply_or_factorize);
}

PROCESS_TEST(jobs_stay_with_a_library_that_has_too_few_thread_numbers) {
    shared = load_and_open_regions("OpenBLAS 0.3.30 NO_AFFINITY Haswell MAX_THREADS=6");
    CHECK(shared->multiply(3) == 0 && shared->multiply(4) == 3);
}

SCENARIO(expects_no_hook) { CHECK(!load_and_open_regions(getenv("CONFIG"))->is_hooked()); }

TEST(the_hook_is_left_alone_where_it_is_not_safe_or_not_wanted) {
    static const char good[] = "CONFIG=OpenBLAS 0.3.29 NO_AFFINITY Haswell MAX_THREADS=8";
    static const char *const cases[][2] = {
        {"CONFIG=OpenBLAS 0.3.28 NO_AFFINITY Haswell MAX_THREADS=8"},
        {"CONFIG=OpenBLAS 0.4.30 NO_AFFINITY Haswell MAX_THREADS=8"},
        {"CONFIG=OpenBLAS 0.3.30 Haswell MAX_THREADS=8"},
        {good, "HEDDLE_BLAS=false"},
        {good, "OMP_STACKSIZE=256K"},
        {good, "OMP_PROC_BIND=true"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_EQ(RUN_SCENARIO(expects_no_hook, cases[i][0], cases[i][1]).status, 0);
    CHECK(RUN_SCENARIO(expects_no_hook, good).status != 0);
}
