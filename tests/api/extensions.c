// The kmp_* routines, and the forms in which a routine differs between the two runtimes.
#include <omp.h>

#include "check.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#define AT_VERSION(name, version) ((__typeof__(name) *)dlvsym(RTLD_DEFAULT, #name, version))

PROCESS_TEST(each_front_end_sees_the_default_schedule_of_its_runtime, "OMP_DYNAMIC=false") {
    omp_sched_t kind;
    int chunk;
    AT_VERSION(omp_get_schedule, "OMP_3.0")(&kind, &chunk);
    CHECK(kind == omp_sched_dynamic && chunk == 1);
    AT_VERSION(omp_get_schedule, "VERSION")(&kind, &chunk);
    CHECK(kind == omp_sched_static && chunk == 0);
}

static int survivors_of_a_soft_pause(const char *version) {
    static _Thread_local int mark;
    int survivors = 0;
#pragma omp parallel num_threads(3)
    mark = 1;
    CHECK_EQ(AT_VERSION(omp_pause_resource_all, version)(omp_pause_soft), 0);
#pragma omp parallel num_threads(3) reduction(+ : survivors)
    survivors += mark;
    return survivors;
}

TEST(a_soft_pause_ends_workers_only_for_the_programs_of_libgomp) {
    CHECK_EQ(survivors_of_a_soft_pause("VERSION"), 3);
    CHECK_EQ(survivors_of_a_soft_pause("OMP_5.0"), 1);
}

void __kmpc_for_static_init_4u(void *location, int32_t gtid, int32_t schedule, int32_t *last,
                               uint32_t *lower, uint32_t *upper, int32_t *stride, int32_t step,
                               int32_t chunk);

// flang counts a thread's iterations in wrapping arithmetic, and divides by the stride.
TEST(empty_and_short_static_loops_follow_the_arithmetic_of_flang) {
    enum { CHUNKED = 33, UNCHUNKED = 34 };
    for (uint32_t length = 0; length < 4; length++) {
        uint32_t total = 0;
#pragma omp parallel num_threads(3) reduction(+ : total)
        for (int32_t schedule = CHUNKED; schedule <= UNCHUNKED; schedule++) {
            uint32_t lower = 0, upper = length - 1;
            int32_t last, stride;
            __kmpc_for_static_init_4u(NULL, 0, schedule, &last, &lower, &upper, &stride, 1, 5);
            CHECK(stride > 0 && upper + 1 - lower <= length);
            total += upper + 1 - lower;
        }
        CHECK_EQ(total, 2 * length);
    }
}

TEST(a_nested_lock_of_openmp_2_belongs_to_a_thread) {
    union {
        omp_nest_lock_t lock;
        uint64_t words[2];
    } old = {.words = {0, 42}};
    omp_nest_lock_t *lock = &old.lock;
    AT_VERSION(omp_init_nest_lock, "OMP_1.0")(lock);
    AT_VERSION(omp_set_nest_lock, "OMP_1.0")(lock);
#pragma omp parallel num_threads(2)
    CHECK_EQ(AT_VERSION(omp_test_nest_lock, "OMP_1.0")(lock), omp_get_thread_num() == 0 ? 2 : 0);
    AT_VERSION(omp_unset_nest_lock, "OMP_1.0")(lock);
    AT_VERSION(omp_unset_nest_lock, "OMP_1.0")(lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) CHECK_EQ(AT_VERSION(omp_test_nest_lock, "OMP_1.0")(lock), 1);
    CHECK_EQ(old.words[1], 42);
}

PROCESS_TEST(workers_get_the_stack_size_that_was_set, "OMP_STACKSIZE=2M") {
    CHECK_EQ(kmp_get_stacksize(), 2 << 20);
    kmp_set_stacksize_s(24 << 20);
    CHECK_EQ(kmp_get_stacksize_s(), 24 << 20);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        pthread_attr_t attributes;
        size_t size = 0;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
        CHECK(size >= 24 << 20);
    }
}

PROCESS_TEST(the_block_time_and_library_mode_are_read_back, "KMP_BLOCKTIME=30") {
    CHECK_EQ(kmp_get_blocktime(), 30);
    kmp_set_blocktime(0);
    CHECK_EQ(kmp_get_blocktime(), 0);
    kmp_set_library_turnaround();
    CHECK_EQ(kmp_get_library(), 2);
    kmp_set_library_serial();
    CHECK(kmp_get_library() == 1 && omp_get_max_threads() == 1);
    kmp_set_library_throughput();
    CHECK(kmp_get_library() == 3 && omp_get_max_threads() >= 1);
}

PROCESS_TEST(defaults_are_set_as_the_environment_would, "OMP_NUM_THREADS=2") {
    CHECK_EQ(omp_get_max_threads(), 2);
    kmp_set_defaults("OMP_NUM_THREADS=5|OMP_MAX_ACTIVE_LEVELS=3");
    CHECK(omp_get_max_threads() == 5 && omp_get_max_active_levels() == 3);
}

PROCESS_TEST(a_mask_binds_the_calling_thread, "OMP_DYNAMIC=false") {
    kmp_affinity_mask_t mask;
    int cpu = sched_getcpu();
    kmp_create_affinity_mask(&mask);
    CHECK_EQ(kmp_get_affinity_mask_proc(cpu, &mask), 0);
    CHECK_EQ(kmp_set_affinity_mask_proc(kmp_get_affinity_max_proc(), &mask), -1);
    CHECK(kmp_set_affinity_mask_proc(cpu, &mask) == 0 && kmp_set_affinity(&mask) == 0);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CHECK(CPU_COUNT(&allowed) == 1 && CPU_ISSET(cpu, &allowed));
    CHECK(kmp_unset_affinity_mask_proc(cpu, &mask) == 0 && kmp_get_affinity(&mask) == 0);
    CHECK_EQ(kmp_get_affinity_mask_proc(cpu, &mask), 1);
    kmp_destroy_affinity_mask(&mask);
}

TEST(blocks_of_the_kmp_heap_move_between_threads) {
    char *block = kmp_aligned_malloc(10, 1024);
    CHECK(block && (uintptr_t)block % 1024 == 0 && !kmp_aligned_malloc(10, 24));
    strcpy(block, "shared");
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) block = kmp_realloc(block, 5000);
    CHECK_TEXT(block, "shared");
    kmp_free(block);
}

SCENARIO(makes_two_mistakes_and_silences_one) {
    kmp_set_warnings_off();
    omp_set_num_teams(-11);
    kmp_set_warnings_on();
    omp_set_num_teams(-22);
}

TEST(warnings_can_be_turned_off_and_on) {
    struct outcome outcome = RUN_SCENARIO(makes_two_mistakes_and_silences_one);
    CHECK(!strstr(outcome.output, "-11"));
    CHECK_CONTAINS(outcome.output, "-22");
}
