// Allocators, their traits and OMP_ALLOCATOR.
#include <omp.h>

#include "check.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define ALLOCATOR(...)                                                                             \
    omp_init_allocator(omp_default_mem_space,                                                      \
                       sizeof((omp_alloctrait_t[]){__VA_ARGS__}) / sizeof(omp_alloctrait_t),       \
                       (omp_alloctrait_t[]){__VA_ARGS__})

enum { OVERHEAD = 3 * sizeof(void *) }; // What a pool pays for each block.

static bool is_aligned(const void *block, size_t alignment) {
    return block && (uintptr_t)block % alignment == 0;
}

TEST(every_predefined_allocator_supplies_memory) {
    for (uintptr_t handle = omp_null_allocator; handle <= omp_thread_mem_alloc; handle++) {
        char *block = omp_calloc(10, 10, (omp_allocator_handle_t)handle);
        CHECK(is_aligned(block, _Alignof(max_align_t)));
        CHECK_EQ(block[99], 0);
        omp_free(block, omp_null_allocator);
    }
}

TEST(the_default_space_has_the_value_of_either_peer) {
    for (uintptr_t space = 0; space <= 99; space += 99)
        for (uintptr_t all = 7; all <= 19; all += 12) {
            omp_allocator_handle_t allocator = omp_init_allocator(
                (omp_memspace_handle_t)space, 1, (omp_alloctrait_t[]){{omp_atk_access, all}});
            CHECK(allocator != omp_null_allocator);
            omp_destroy_allocator(allocator);
        }
}

TEST(empty_and_impossible_sizes_give_null) {
    CHECK(!omp_alloc(0, omp_default_mem_alloc));
    CHECK(!omp_calloc(5, 0, omp_default_mem_alloc));
    CHECK(!omp_alloc(SIZE_MAX - 8, omp_default_mem_alloc));
    CHECK(!omp_calloc(SIZE_MAX / 2 + 2, 2, omp_default_mem_alloc));
    omp_free(NULL, omp_default_mem_alloc);
}

TEST(wrong_traits_make_no_allocator) {
    CHECK(!ALLOCATOR({omp_atk_alignment, 48}));
    CHECK(!ALLOCATOR({omp_atk_fallback, omp_atv_thread}));
    CHECK(!ALLOCATOR({omp_atk_fallback, omp_atv_allocator_fb}));
    CHECK(!ALLOCATOR({omp_atk_pinned, 2}));
    CHECK(!ALLOCATOR({(omp_alloctrait_key_t)77, omp_atv_default}));
    CHECK(!omp_init_allocator((omp_memspace_handle_t)42, 0, NULL));
}

TEST(the_larger_alignment_wins_and_survives_the_fall_back) {
    omp_allocator_handle_t allocator = ALLOCATOR({omp_atk_alignment, 512}, {omp_atk_pool_size, 64});
    void *blocks[] = {omp_alloc(8, allocator), omp_aligned_alloc(8192, 8, allocator),
                      omp_aligned_calloc(4, 100, 10, allocator)};
    CHECK(is_aligned(blocks[0], 512) && is_aligned(blocks[1], 8192) && is_aligned(blocks[2], 512));
    for (int i = 0; i < 3; i++) omp_free(blocks[i], allocator);
    omp_destroy_allocator(allocator);
}

TEAM_TEST(a_pool_gives_out_exactly_its_size) {
    enum { BLOCKS = 100 };
    omp_allocator_handle_t pool = ALLOCATOR({omp_atk_pool_size, BLOCKS * (32 + OVERHEAD)},
                                            {omp_atk_fallback, omp_atv_null_fb});
    for (int round = 0; round < 2; round++) {
        void *blocks[2 * BLOCKS];
        int given = 0;
#pragma omp parallel for reduction(+ : given)
        for (int i = 0; i < 2 * BLOCKS; i++) given += (blocks[i] = omp_alloc(32, pool)) != NULL;
        CHECK_EQ(given, BLOCKS);
#pragma omp parallel for
        for (int i = 0; i < 2 * BLOCKS; i++) omp_free(blocks[2 * BLOCKS - 1 - i], pool);
    }
    omp_destroy_allocator(pool);
}

TEST(a_full_pool_turns_to_its_fall_back_allocator) {
    omp_allocator_handle_t second =
        ALLOCATOR({omp_atk_pool_size, 300 + OVERHEAD}, {omp_atk_fallback, omp_atv_null_fb});
    omp_allocator_handle_t first =
        ALLOCATOR({omp_atk_pool_size, 100}, {omp_atk_fallback, omp_atv_allocator_fb},
                  {omp_atk_fb_data, second});
    void *block = omp_alloc(200, first);
    CHECK(block && !omp_alloc(200, first) && !omp_alloc(200, second));
    omp_free(block, first);
    CHECK((block = omp_alloc(300, second)));
    omp_free(block, second);
    omp_destroy_allocator(first);
    omp_destroy_allocator(second);
}

TEST(realloc_keeps_contents_and_counts_the_block_once) {
    omp_allocator_handle_t pool =
        ALLOCATOR({omp_atk_pool_size, 100 + OVERHEAD}, {omp_atk_fallback, omp_atv_null_fb});
    char *block = omp_realloc(NULL, 60, pool, omp_null_allocator);
    strcpy(block, "kept");
    block = omp_realloc(block, 100, omp_null_allocator, omp_null_allocator);
    CHECK(block && !omp_realloc(block, 101, pool, pool));
    block = omp_realloc(block, 5000, omp_default_mem_alloc, pool);
    CHECK_TEXT(block, "kept");
    CHECK((block = omp_realloc(block, 100, pool, omp_default_mem_alloc)));
    CHECK(!omp_realloc(block, 0, pool, pool));
    omp_destroy_allocator(pool);
}

static long locked_kilobytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kilobytes = -1;
    while (status && fgets(line, sizeof line, status))
        if (sscanf(line, "VmLck: %ld", &kilobytes) == 1) break;
    if (status) fclose(status);
    return kilobytes;
}

TEST(pinned_memory_is_locked_until_it_is_freed) {
    struct rlimit limit;
    long before = locked_kilobytes();
    if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur < 1 << 20 || before < 0)
        SKIP("memory cannot be locked here");
    omp_allocator_handle_t pinned = ALLOCATOR({omp_atk_pinned, omp_atv_true});
    void *block = omp_alloc(64 << 10, pinned);
    CHECK(locked_kilobytes() >= before + 64);
    omp_free(block, pinned);
    CHECK_EQ(locked_kilobytes(), before);
    omp_destroy_allocator(pinned);
}

PROCESS_TEST(every_partition_supplies_memory, "HWLOC_SYNTHETIC=node:2 core:1 pu:1") {
    for (uintptr_t partition = omp_atv_environment; partition <= omp_atv_interleaved; partition++) {
        omp_allocator_handle_t allocator = ALLOCATOR({omp_atk_partition, partition});
        char *block = omp_calloc(1 << 10, 1 << 10, allocator);
        CHECK(block && block[(1 << 20) - 1]++ == 0);
        omp_free(block, allocator);
        omp_destroy_allocator(allocator);
    }
}

TEST(the_default_allocator_is_inherited_and_private) {
    omp_allocator_handle_t aligned = ALLOCATOR({omp_atk_alignment, 2048});
    omp_set_default_allocator(aligned);
    char variable = 'v';
#pragma omp parallel num_threads(2) firstprivate(variable) allocate(variable)
    {
        char *volatile address = &variable;
        CHECK(is_aligned(address, 2048) && *address == 'v');
        omp_set_default_allocator(omp_low_lat_mem_alloc);
    }
    CHECK_EQ(omp_get_default_allocator(), aligned);
    omp_set_default_allocator(omp_default_mem_alloc);
    omp_destroy_allocator(aligned);
}

SCENARIO(exhausts_an_aborting_pool) {
    omp_alloc(200, ALLOCATOR({omp_atk_pool_size, 100}, {omp_atk_fallback, omp_atv_abort_fb}));
}

TEST(abort_fb_ends_the_program_with_the_size) {
    struct outcome outcome = RUN_SCENARIO(exhausts_an_aborting_pool);
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "cannot supply 200 bytes");
}

PROCESS_TEST(the_setting_names_an_allocator, "OMP_ALLOCATOR= OMP_High_BW_Mem_Alloc\r") {
    CHECK_EQ(omp_get_default_allocator(), omp_high_bw_mem_alloc);
}

PROCESS_TEST(a_space_without_traits_names_its_allocator, "OMP_ALLOCATOR=omp_large_cap_mem_space") {
    CHECK_EQ(omp_get_default_allocator(), omp_large_cap_mem_alloc);
}

PROCESS_TEST(the_setting_takes_traits,
             "OMP_ALLOCATOR=omp_const_mem_space: alignment=1024, pool_size=2k,fallback=null_fb") {
    CHECK(is_aligned(omp_alloc(2048 - OVERHEAD, omp_null_allocator), 1024));
    CHECK(!omp_alloc(1, omp_null_allocator));
}

SCENARIO(asks_for_the_default_allocator) {
    CHECK_EQ(omp_get_default_allocator(), omp_default_mem_alloc);
}

TEST(a_wrong_setting_warns_and_leaves_the_default) {
    const char *wrong[] = {"OMP_ALLOCATOR=heap", "OMP_ALLOCATOR=omp_default_mem_space:alignment=3",
                           "OMP_ALLOCATOR=omp_default_mem_space:pinned=true,",
                           "OMP_ALLOCATOR=omp_default_mem_alloc:pinned=true"};
    for (int i = 0; i < 4; i++) {
        struct outcome outcome = RUN_SCENARIO(asks_for_the_default_allocator, wrong[i]);
        CHECK_EQ(outcome.status, 0);
        CHECK_CONTAINS(outcome.output, "OMP_ALLOCATOR");
    }
}

TEST(the_host_has_a_memory_space_of_one_resource) {
    int host = omp_get_initial_device();
    CHECK_EQ(omp_get_device_memspace(host, omp_const_mem_space), omp_const_mem_space);
    CHECK_EQ(omp_get_device_memspace(host + 1, omp_const_mem_space), omp_null_mem_space);
    omp_memspace_handle_t space = omp_get_devices_all_memspace(omp_default_mem_space);
    CHECK(space != omp_null_mem_space);
    CHECK_EQ(omp_get_memspace_num_resources(space), 1);
    CHECK_EQ(omp_get_submemspace(space, 1, (int[]){0}), space);
    CHECK_EQ(omp_get_submemspace(space, 1, (int[]){1}), omp_null_mem_space);
}
