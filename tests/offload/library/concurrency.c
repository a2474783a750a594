// Many host threads, and `nowait`.
#include <stdlib.h>

#include "offload.h"

enum { THREADS = 6 };

TEST(threads_map_their_own_data_on_two_devices) {
    NEEDS_TWO_DEVICES();
#pragma omp parallel num_threads(THREADS)
    for (int round = 0; round < 40; round++) {
        int a[8], first = 100 * omp_get_thread_num() + round;
        fill_from(first, a, 8);
#pragma omp target device(round % 2) map(tofrom : a) thread_limit(1)
        a[7] += a[0];
        CHECK_EQ(a[7], 2 * first + 7);
    }
}

// Whichever thread makes the mapping, the others must see its values; whichever is last must copy
// back everyone's results; and the next must not map the storage until that is done.
TEST(threads_share_a_mapping_that_comes_and_goes) {
    enum { ROUNDS = 150 };
    static int counts[THREADS], table[4096];
    fill_from(1, table, 4096);
#pragma omp parallel num_threads(THREADS)
    for (int round = 0, me = omp_get_thread_num(); round < ROUNDS; round++) {
#pragma omp target parallel num_threads(1) map(tofrom : counts) map(to : table)
        counts[me] += table[4095];
    }
    for (int i = 0; i < THREADS; i++) CHECK_EQ(counts[i], ROUNDS * 4096);
    CHECK(!PRESENT(counts) && !PRESENT(table));
}

// Pinned and large, so that a copy is still under way when the next construct comes.
enum { LARGE = 4 << 20 };
static int *allocate_large(void) {
    int *large = omp_calloc(LARGE, sizeof(int), llvm_omp_target_host_mem_alloc);
    CHECK(large);
    return large;
}

static int last_on_device(const int *large) {
    int last = 0;
#pragma omp target parallel num_threads(1) map(to : large[LARGE - 1 : 1]) map(from : last)
    last = large[LARGE - 1];
    return last;
}

TEST(kernel_waits_for_values_that_another_construct_is_sending) {
    int *large = allocate_large();
    for (int round = 1; round <= 16; round++) {
        large[LARGE - 1] = round;
#pragma omp target enter data nowait map(to : large[0 : LARGE])
        CHECK_EQ(last_on_device(large), round);
#pragma omp taskwait
#pragma omp target exit data map(release : large[0 : LARGE])
    }
    omp_free(large, llvm_omp_target_host_mem_alloc);
}

TEST(storage_is_mapped_again_only_once_it_has_been_copied_back) {
    int *large = allocate_large();
    for (int round = 1; round <= 16; round++) {
#pragma omp target enter data map(alloc : large[0 : LARGE])
        set_on_device(&large[LARGE - 1], round);
#pragma omp target exit data nowait map(from : large[0 : LARGE])
        CHECK_EQ(last_on_device(large), round);
#pragma omp taskwait
        CHECK(large[LARGE - 1] == round && !PRESENT(large));
    }
    omp_free(large, llvm_omp_target_host_mem_alloc);
}

TEST(threads_attach_pointers_in_one_structure) {
    int values[THREADS], *pointers[THREADS];
    for (int i = 0; i < THREADS; i++) *(pointers[i] = &values[i]) = 0;
#pragma omp target data map(to : pointers)
#pragma omp parallel num_threads(THREADS)
    for (int round = 0, me = omp_get_thread_num(); round < 30; round++) {
#pragma omp target data map(tofrom : pointers[me][0 : 1])
#pragma omp target parallel num_threads(1)
        pointers[me][0]++;
    }
    for (int i = 0; i < THREADS; i++) CHECK_EQ(values[i], 30);
}

TEST(concurrent_reductions_have_buffers_of_their_own) {
    long sums[THREADS] = {0};
    for (int k = 0; k < THREADS; k++) {
#pragma omp target teams distribute parallel for nowait num_teams(4) thread_limit(32)              \
    reduction(+ : sums[k])
        for (int i = 0; i < 256; i++) sums[k] += k + 1;
    }
#pragma omp taskwait
    for (int k = 0; k < THREADS; k++) CHECK_EQ(sums[k], 256 * (k + 1));
}

TEST(many_mappings_are_found_and_removed) {
    enum { COUNT = 20000 };
    int *a = calloc(2 * (size_t)COUNT, sizeof *a);
    for (int i = 0; i < COUNT; i++) {
#pragma omp target enter data map(alloc : a[2 * i : 1])
    }
    for (int i = 0; i < 2 * COUNT; i++) CHECK_EQ(PRESENT(&a[i]), i % 2 == 0);
    for (int i = 0; i < COUNT; i++) {
#pragma omp target exit data map(release : a[2 * (i * 7919L % COUNT) : 1])
    }
    CHECK(!PRESENT(a) && !PRESENT(&a[2 * COUNT - 2]));
    free(a);
}

// The kernel cannot end until the only host thread has gone past its construct.
static void check_thread_goes_on(void) {
    int *gate = omp_alloc(sizeof *gate, llvm_omp_target_host_mem_alloc), x = 1, after = 0;
    *gate = 0;
#pragma omp target parallel num_threads(1) nowait is_device_ptr(gate) map(tofrom : x)              \
    depend(out : x)
    {
        while (!__atomic_load_n(gate, __ATOMIC_RELAXED)) {
        }
        x++;
    }
#pragma omp task depend(in : x) shared(x, after)
    after = x;
#pragma omp taskyield
    CHECK(x == 1 && after == 0);
    __atomic_store_n(gate, 1, __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK(x == 2 && after == 2);
    omp_free(gate, llvm_omp_target_host_mem_alloc);
}

TEST(nowait_does_not_block_the_initial_thread) { check_thread_goes_on(); }

TEST(nowait_does_not_block_a_team_of_one) {
#pragma omp parallel num_threads(1)
    check_thread_goes_on();
}

TEST(nowait_region_in_a_final_task_is_complete_before_its_next_sibling) {
    int x = 0;
#pragma omp task final(true) shared(x)
    for (int round = 1; round <= 20; round++) {
#pragma omp target parallel num_threads(1) nowait map(tofrom : x) depend(out : x)
        for (int i = 0; i < 1000; i++) __atomic_fetch_add(&x, 1, __ATOMIC_RELAXED);
#pragma omp task depend(in : x) shared(x)
        CHECK_EQ(x, 1000 * round);
    }
#pragma omp taskwait
}

TEAM_TEST(dependences_order_data_constructs_kernels_and_host_tasks) {
    enum { CHAINS = 8 };
    int a[CHAINS][4] = {0}, middle[CHAINS];
#pragma omp parallel
#pragma omp single
    for (int k = 0; k < CHAINS; k++) {
        int *p = a[k], device = k % 2;
#pragma omp task depend(out : p[0])
        p[3] = k;
#pragma omp target enter data nowait device(device) map(to : p[0 : 4]) depend(inout : p[0])
#pragma omp target parallel num_threads(1) nowait device(device) depend(inout : p[0])
        p[3] += 10;
#pragma omp target update nowait device(device) from(p[0 : 4]) depend(inout : p[0])
#pragma omp task depend(inout : p[0])
        middle[k] = p[3]++;
#pragma omp target update nowait device(device) to(p[0 : 4]) depend(inout : p[0])
#pragma omp target parallel num_threads(1) device(device) depend(inout : p[0]) nowait
        p[3] *= 2;
#pragma omp target exit data nowait device(device) map(from : p[0 : 4]) depend(inout : p[0])
    }
    for (int k = 0; k < CHAINS; k++) CHECK(middle[k] == k + 10 && a[k][3] == 2 * (k + 11));
}

TEST(nowait_region_takes_firstprivate_values_when_it_is_met) {
    int a[2] = {0}, seen[4];
    for (int i = 0; i < 4; i++) {
        a[1] = i;
#pragma omp target parallel num_threads(1) nowait firstprivate(a) map(from : seen[i])
        seen[i] = a[1];
    }
    a[1] = -1;
#pragma omp taskwait
    for (int i = 0; i < 4; i++) CHECK_EQ(seen[i], i);
}

TEST(thousands_of_nowait_regions_complete) {
    enum { COUNT = 2000 };
    static int done[COUNT];
#pragma omp taskgroup
    for (int i = 0; i < COUNT; i++) {
#pragma omp target parallel num_threads(1) nowait map(from : done[i])
        done[i] = i;
    }
    for (int i = 0; i < COUNT; i++) CHECK_EQ(done[i], i);
}

TEST(asynchronous_routines_follow_their_dependences) {
    int in[2] = {1, 2}, out[2] = {0}, host = omp_get_initial_device();
    int *block = omp_target_alloc(sizeof in, 0);
    static omp_depend_t order; // Never destroyed: under 5.2, clang-22 takes no form of that clause.
#pragma omp depobj(order) depend(inout : block)
    CHECK_EQ(omp_target_memcpy_async(block, in, sizeof in, 0, 0, 0, host, 1, &order), 0);
    CHECK(omp_target_memset_async(block, 0, sizeof(int), 0, 1, &order) == block);
#pragma omp target nowait is_device_ptr(block) depend(depobj : order)
    block[0] += 10 * block[1];
    CHECK_EQ(omp_target_memcpy_async(out, block, sizeof out, 0, 0, host, 0, 1, &order), 0);
#pragma omp taskwait
    CHECK(out[0] == 20 && out[1] == 2);
    omp_target_free(block, 0);
}
