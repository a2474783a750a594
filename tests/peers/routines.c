// Routines and entry points on which libgomp and libomp differ, or that go past common limits.
#include <fenv.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support.h"

#ifdef __clang__
#define BY_PEER(libgomp, libomp) libomp
#else
#define BY_PEER(libgomp, libomp) libgomp
#endif

#define TIMES_4(X, name) X(name##0) X(name##1) X(name##2) X(name##3)
#define TIMES_16(X, n) TIMES_4(X, n##0) TIMES_4(X, n##1) TIMES_4(X, n##2) TIMES_4(X, n##3)
#define TIMES_64(X, n) TIMES_16(X, n##0) TIMES_16(X, n##1) TIMES_16(X, n##2) TIMES_16(X, n##3)
#define TIMES_256(X, n) TIMES_64(X, n##0) TIMES_64(X, n##1) TIMES_64(X, n##2) TIMES_64(X, n##3)
#define TIMES_1280(X, n)                                                                           \
    TIMES_256(X, n##0) TIMES_256(X, n##1) TIMES_256(X, n##2) TIMES_256(X, n##3) TIMES_256(X, n##4)
#define DECLARE(name) int name = count++;
#define ADDRESS(name) &(name),

#define CAPTURES(TIMES, ...)                                                                       \
    do {                                                                                           \
        int count = 0;                                                                             \
        TIMES(DECLARE, v) __VA_ARGS__(DECLARE, w) PRAGMA(omp parallel num_threads(2)) {            \
            const int *const seen[] = {TIMES(ADDRESS, v) __VA_ARGS__(ADDRESS, w)};                 \
            for (int i = 0; i < (int)(sizeof seen / sizeof *seen); i++) CHECK_EQ(*seen[i], i);     \
        }                                                                                          \
    } while (0)
#define TIMES_1(X, name) X(name)
#define TIMES_2(X, name) X(name##0) X(name##1)

// NOLINTNEXTLINE(readability-function-size)
TEST(a_region_uses_any_number_of_variables_from_outside) {
    CAPTURES(TIMES_4, TIMES_2);
    CAPTURES(TIMES_4, TIMES_4);
    CAPTURES(TIMES_16, TIMES_1);
    CAPTURES(TIMES_1280, TIMES_1);
}

static int test_and_give_back(omp_nest_lock_t *lock) {
    int depth = omp_test_nest_lock(lock);
    if (depth) omp_unset_nest_lock(lock);
    return depth;
}

TEST(a_nested_lock_belongs_to_a_task_in_libgomp_and_to_a_thread_in_libomp) {
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
#pragma omp parallel num_threads(2)
    CHECK_EQ(test_and_give_back(&lock), omp_get_thread_num() == 0 ? BY_PEER(0, 2) : 0);
#pragma omp task if (0) shared(lock)
    CHECK_EQ(test_and_give_back(&lock), BY_PEER(0, 2));
    omp_unset_nest_lock(&lock);
    omp_destroy_nest_lock(&lock);
}

PROCESS_TEST(only_libgomp_counts_the_levels_that_are_used_up, "OMP_MAX_ACTIVE_LEVELS=2",
             "KMP_WARNINGS=0") {
    CHECK(omp_get_nested());
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    CHECK_EQ(omp_get_nested(), BY_PEER(false, true));
}

PROCESS_TEST(only_libgomp_lets_each_member_keep_its_rounding_mode) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
#pragma omp parallel num_threads(3)
    fesetround(modes[omp_get_thread_num()]);
    for (int round = 0; round < 100; round++) {
        int outside = fegetround();
#pragma omp parallel num_threads(3)
        CHECK_EQ(fegetround(), BY_PEER(true, false) ? modes[omp_get_thread_num()] : outside);
    }
}

// The primary thread opens one region inside another.
static int deepest_active_level(int depth) {
    int level = omp_get_active_level();
    if (depth == 0) return level;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) level = deepest_active_level(depth - 1);
    return level;
}

PROCESS_TEST(only_libgomp_limits_the_active_levels, "OMP_WAIT_POLICY=passive") {
    CHECK_EQ(omp_get_supported_active_levels(), BY_PEER(255, INT_MAX));
    omp_set_max_active_levels(1000);
    CHECK_EQ(omp_get_max_active_levels(), BY_PEER(255, 1000));
    CHECK_EQ(deepest_active_level(260), BY_PEER(255, 260));
}

TEST(the_affinity_format_is_that_of_the_programs_runtime) {
    char text[128], expected[128];
    omp_get_affinity_format(text, sizeof text);
    CHECK_TEXT(text, BY_PEER("level %L thread %i affinity %A",
                             "OMP: pid %P tid %i thread %n bound to OS proc set {%A}"));
    omp_capture_affinity(text, sizeof text, "%0.20i");
    BY_PEER(snprintf(expected, sizeof expected, "%#020lx", pthread_self()),
            snprintf(expected, sizeof expected, "%020d", gettid()));
    CHECK_TEXT(text, expected);
    CHECK_EQ(omp_capture_affinity(text, sizeof text, "%5000n"), 5000);
}

PROCESS_TEST(two_neighbouring_cpus_are_a_range_only_in_libgomp, "OMP_PLACES={0,1}") {
    char text[16];
    if (omp_get_place_num_procs(0) != 2) SKIP("needs CPUs 0 and 1");
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) omp_capture_affinity(text, sizeof text, "%A");
    CHECK_TEXT(text, BY_PEER("0-1", "0,1"));
}

#ifndef __clang__

TEST(a_rectangle_has_any_number_of_dimensions) {
    enum { RANK = 40 };
    size_t shape[RANK], volume[RANK], origin[RANK] = {0};
    for (int i = 0; i < RANK; i++) shape[i] = volume[i] = 1;
    shape[0] = volume[0] = shape[RANK - 1] = 2;
    char to[] = "....";
    int host = omp_get_initial_device();
    CHECK_EQ(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, host, host),
             INT_MAX);
    CHECK_EQ(omp_target_memcpy_rect(to, "abcd", 1, RANK, volume, origin, origin, shape, shape, host,
                                    host),
             0);
    CHECK_TEXT(to, "a.c.");
}

#else

static omp_allocator_handle_t aligned_allocator(omp_alloctrait_t trait) {
    omp_alloctrait_t traits[] = {
        {omp_atk_alignment, 4096}, {omp_atk_fallback, omp_atv_null_fb}, trait};
    return omp_init_allocator(omp_default_mem_space, 3, traits);
}

PROCESS_TEST(traits_that_libomp_takes_as_hints_refuse_no_memory, "KMP_WARNINGS=0") {
    const omp_alloctrait_t traits[] = {
        {omp_atk_pool_size, 0}, {omp_atk_access, 2}, {omp_atk_pinned, omp_atv_true}};
    // The limit does not hold for root.
    CHECK(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) == 0 && (getuid() || !setuid(65534)));
    for (int i = 0; i < 3; i++) {
        void *volatile block = omp_alloc(100, aligned_allocator(traits[i]));
        CHECK(block && (uintptr_t)block % 4096 == 0);
    }
}

PROCESS_TEST(a_variable_that_cannot_be_had_harms_only_code_that_uses_it, "KMP_WARNINGS=0") {
    omp_allocator_handle_t small = aligned_allocator((omp_alloctrait_t){omp_atk_pool_size, 8});
    char unused[100];
#pragma omp allocate(unused) allocator(small)
    char *volatile address = unused;
    CHECK(!address);
}

// The names that Fortran calls, as libomp reads their arguments.
int omp_get_place_num_procs_(int place);
void omp_set_default_allocator_(omp_allocator_handle_t allocator);
int omp_pause_resource_all_(omp_pause_resource_t kind);

PROCESS_TEST(some_fortran_names_take_values, "OMP_PLACES=threads") {
    CHECK(omp_get_place_num_procs_(0) == 1 && omp_get_place_num_procs_(-1) == 0);
    omp_allocator_handle_t own = aligned_allocator((omp_alloctrait_t){omp_atk_pool_size, 8});
    omp_set_default_allocator_(own);
    CHECK_EQ(omp_get_default_allocator(), own);
    omp_set_default_allocator_(omp_low_lat_mem_alloc);
    CHECK_EQ(omp_get_default_allocator(), omp_low_lat_mem_alloc);
    CHECK_EQ(omp_pause_resource_all_(omp_pause_soft), 0);
}

PROCESS_TEST(a_hard_pause_starts_the_runtime_afresh, "OMP_NUM_THREADS=2") {
    omp_set_num_threads(4);
    CHECK_EQ(members_of_team(2), 2);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
    CHECK_EQ(members_of_team(omp_get_max_threads()), 2);
    setenv("OMP_NUM_THREADS", "3", true);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
    CHECK_EQ(omp_get_max_threads(), 3);
}

PROCESS_TEST(a_late_stack_size_does_not_shrink_stacks, "OMP_STACKSIZE=4M") {
    CHECK_EQ(members_of_team(2), 2);
    kmp_set_stacksize_s(64 << 10);
#pragma omp parallel num_threads(4)
    {
        volatile char frame[1 << 20];
        for (size_t i = sizeof frame; i > 0; i -= 1024) frame[i - 1] = 1;
        CHECK_EQ(frame[1023], 1);
    }
}

#endif
