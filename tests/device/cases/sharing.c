// Locals that other threads read, and the allocators.
#include "device_check.h"

#include <stdint.h>

// The callers go through pointers, or OpenMPOpt would move their locals to static memory.
#pragma omp begin declare target
static int sum_in_depth(int depth);
static int (*volatile recurse)(int) = sum_in_depth;

static void store_number(int *cell, int number) { *cell = number; }
static void (*volatile store)(int *, int) = store_number;

static uintptr_t as_number(const void *address) { return (uintptr_t)address; }
static uintptr_t (*volatile address_of)(const void *) = as_number;
#pragma omp end declare target

static int sum_in_depth(int depth) {
    int cells[5];
#pragma omp parallel for
    for (int i = 0; i < 5; i++) cells[i] = depth;
    int sum = depth ? recurse(depth - 1) : 0;
    for (int i = 0; i < 5; i++) sum += cells[i];
    return sum;
}

DEVICE_TEST(recursion_overflows_from_the_slots_to_the_heap) {
#pragma omp target teams num_teams(2) thread_limit(40)
    {
        CHECK_MODE(GENERIC);
        CHECK_EQ(recurse(12), 5 * 78);
#pragma omp parallel
        {
            int depth = omp_get_thread_num() % 4;
            CHECK_EQ(recurse(depth), 5 * depth * (depth + 1) / 2);
        }
    }
}

static void check_large_frame(void) {
    int cells[20000];
    store(&cells[0], 1);
#pragma omp parallel for
    for (int i = 100; i < 20000; i += 100) cells[i] = cells[0] + i;
    CHECK_EQ(cells[19900], 19901);
}

DEVICE_TEST(a_frame_larger_than_shared_memory_is_shared) {
#pragma omp target teams num_teams(2) thread_limit(8)
    {
        CHECK_MODE(GENERIC);
        check_large_frame();
    }
}

static void check_alignments(void) {
    char byte = 0;
    _Alignas(16) char small[16];
    double odd[3];
    _Alignas(64) char line[64];
    _Alignas(128) char large[128 * 9];
    CHECK(address_of(&byte) != address_of(small));
    CHECK_EQ(address_of(small) % 16, 0);
    CHECK_EQ(address_of(odd) % 8, 0);
    CHECK_EQ(address_of(line) % 64, 0);
    CHECK_EQ(address_of(large) % 128, 0);
#pragma omp parallel num_threads(1)
    byte = small[0] = line[0] = large[0] = (char)(odd[0] = 0);
}

#pragma omp begin declare target
static void (*volatile alignment_check)(void) = check_alignments;
#pragma omp end declare target

DEVICE_TEST(shared_locals_keep_their_alignment) {
#pragma omp target thread_limit(34)
    {
        CHECK_MODE(GENERIC);
        alignment_check();
#pragma omp parallel
        alignment_check();
    }
}

static void read_neighbours_local(int **published) {
    int own = omp_get_thread_num(), next = (own + 1) % omp_get_num_threads(), local;
    store(&local, 100 + own);
    published[own] = &local;
#pragma omp barrier
    CHECK_EQ(*published[next], 100 + next);
#pragma omp barrier
}

DEVICE_TEST(the_locals_of_workers_are_distinct_and_readable_by_others) {
    int *published[200];
    for (int threads = 3; threads <= 200; threads *= 4) {
#pragma omp target parallel num_threads(threads) map(alloc : published)
        {
            CHECK_MODE(SPMD);
            read_neighbours_local(published);
            read_neighbours_local(published);
        }
    }
}

__attribute__((noinline)) static void set_cell(int *cell, int value) { *cell = value; }

DEVICE_TEST(stores_in_called_functions_pass_between_the_main_thread_and_the_workers) {
#pragma omp target
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        int question, answer = 0;
        set_cell(&question, 6);
#pragma omp parallel
#pragma omp masked
        set_cell(&answer, 7 * question);
        CHECK_EQ(answer, 42);
    }
}

DEVICE_TEST(freed_slots_are_used_again) {
#pragma omp target
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        void *first = omp_alloc(8, omp_pteam_mem_alloc);
        omp_free(first, omp_pteam_mem_alloc);
        for (int i = 0; i < 20; i++) {
            void *again = omp_alloc(8, omp_pteam_mem_alloc);
            CHECK_EQ(address_of(again), address_of(first));
#pragma omp parallel
#pragma omp masked filter(i)
            omp_free(again, omp_pteam_mem_alloc);
        }
    }
}

DEVICE_TEST(each_team_has_its_own_dynamic_shared_memory) {
    int bytes = 40 * sizeof(int);
#pragma omp target teams num_teams(3) thread_limit(40) ompx_dyn_cgroup_mem(bytes)
#pragma omp parallel
    {
        CHECK_MODE(SPMD);
        CHECK_EQ(omp_get_dyn_gprivate_size(omp_access_cgroup), 40 * sizeof(int));
        int *cells = llvm_omp_target_dynamic_shared_alloc(), own = omp_get_thread_num();
        cells[own] = omp_get_team_num() * 100 + own;
#pragma omp barrier
        CHECK_EQ(cells[39 - own], omp_get_team_num() * 100 + 39 - own);
    }
}

DEVICE_TEST(a_variable_of_the_team_allocator_is_shared_by_the_team) {
#pragma omp target teams num_teams(3) thread_limit(40)
    {
        int cells[40];
#pragma omp allocate(cells) allocator(omp_pteam_mem_alloc)
#pragma omp parallel
        {
            int own = omp_get_thread_num();
            cells[own] = omp_get_team_num() * 100 + own;
#pragma omp barrier
            CHECK_EQ(cells[39 - own], omp_get_team_num() * 100 + 39 - own);
        }
    }
}

DEVICE_TEST(every_predefined_allocator_gives_aligned_memory) {
#pragma omp target parallel for num_threads(8)
    for (omp_uintptr_t handle = omp_null_allocator; handle <= omp_thread_mem_alloc; handle++) {
        CHECK_MODE(SPMD);
        int *block = omp_aligned_calloc(64, 3, sizeof(int), handle);
        CHECK_EQ(address_of(block) % 64, 0);
        CHECK_EQ(block[2], 0);
        block[2] = 7;
        block = omp_realloc(block, 1000, handle, handle);
        CHECK_EQ(block[2], 7);
        omp_free(block, handle);
        CHECK(omp_alloc(0, handle) == NULL);
        CHECK(omp_calloc(SIZE_MAX / 2, 4, handle) == NULL);
    }
}

DEVICE_TEST(an_allocator_keeps_to_its_pool_and_its_fallback) {
#pragma omp target
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        omp_alloctrait_t traits[] = {{omp_atk_alignment, 256},
                                     {omp_atk_pool_size, 100},
                                     {omp_atk_fallback, omp_atv_null_fb}};
        omp_allocator_handle_t strict = omp_init_allocator(omp_default_mem_space, 3, traits);
        omp_allocator_handle_t lenient = omp_init_allocator(omp_default_mem_space, 2, traits);
        omp_set_default_allocator(strict);
        void *block = omp_alloc(80, omp_null_allocator);
        CHECK(block && address_of(block) % 256 == 0);
        CHECK(omp_alloc(80, strict) == NULL);
        omp_free(block, omp_null_allocator);
        CHECK((block = omp_alloc(80, strict)) != NULL);
        omp_free(block, strict);
        CHECK((block = omp_alloc(500, lenient)) != NULL);
        omp_free(block, lenient);
        omp_destroy_allocator(strict);
        omp_destroy_allocator(lenient);
        traits[0].value = 3;
        CHECK_EQ(omp_init_allocator(omp_default_mem_space, 1, traits), omp_null_allocator);
    }
}

DEVICE_TEST(a_private_copy_comes_from_the_allocator_of_its_clause) {
    int value = 5;
#pragma omp target uses_allocators(omp_low_lat_mem_alloc) firstprivate(value)                      \
    allocate(omp_low_lat_mem_alloc : value)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
        CHECK_EQ(++value, 6);
    }
    CHECK_EQ(value, 5);
}

DEVICE_TEST(a_switch_chooses_among_addresses_in_shared_memory) {
#pragma omp target teams num_teams(2) thread_limit(4)
    {
        int counts[4] = {0};
#pragma omp parallel for
        for (int i = 0; i < 8; i++) {
            int *count = &counts[0];
            switch (i) {
            case 1: count = &counts[3]; break;
            case 2: count = &counts[1]; break;
            case 3: count = &counts[2]; break;
            case 4: count = &counts[1]; break;
            default: break;
            }
#pragma omp atomic
            ++*count;
        }
        CHECK(counts[0] == 4 && counts[1] == 2 && counts[2] == 1 && counts[3] == 1);
    }
}
