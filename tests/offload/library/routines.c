// The device routines, with several devices.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "offload.h"

void *llvm_omp_target_alloc_shared(size_t size, int device);
void llvm_omp_target_free_shared(void *address, int device);
void *llvm_omp_target_lock_mem(void *host, size_t size, int device);
void llvm_omp_target_unlock_mem(void *host, int device);
void ompx_dump_mapping_tables(void);

#define HOST omp_get_initial_device()

TEST(each_device_knows_its_number_and_has_its_own_uid) {
    NEEDS_TWO_DEVICES();
    for (int device = 0; device <= HOST; device++) {
        int number = -1, count = -1;
#pragma omp target device(device) map(from : number, count)
        {
            number = omp_get_device_num();
            count = omp_get_num_devices();
        }
        CHECK(number == device && count == 2);
        if (device < 2) CHECK_EQ(omp_get_device_from_uid(omp_get_uid_from_device(device)), device);
    }
    CHECK_EQ(strlen(omp_get_uid_from_device(1)),
             strlen("GPU-01234567-0123-0123-0123-0123456789ab"));
}

int per_device = 1;
#pragma omp declare target enter(per_device)

TEST(each_device_has_its_own_mappings_and_variables) {
    NEEDS_TWO_DEVICES();
    int x = 10, seen[2];
#pragma omp target data device(1) map(to : x)
    {
        CHECK(omp_target_is_present(&x, 1) && !omp_target_is_present(&x, 0));
        x = 20;
#pragma omp target device(1)
        per_device = 2;
        for (int device = 0; device < 2; device++) {
            omp_set_default_device(device);
#pragma omp target map(to : x) map(from : seen[device])
            seen[device] = x + per_device;
        }
        omp_set_default_device(0);
    }
    CHECK(seen[0] == 21 && seen[1] == 12);
}

TEST(memcpy_goes_every_way_with_offsets) {
    NEEDS_TWO_DEVICES();
    int in[4] = {1, 2, 3, 4}, out[4] = {0};
    const size_t one = sizeof(int);
    int *a = omp_target_alloc(sizeof in, 0), *b = omp_target_alloc(sizeof in, 0);
    int *c = omp_target_alloc(sizeof in, 1);
    CHECK_EQ(omp_target_memcpy(a, in, 3 * one, 0, one, 0, HOST), 0);
    CHECK_EQ(omp_target_memcpy(b, a, 3 * one, one, 0, 0, 0), 0);
    CHECK(omp_target_memset(c, 0xff, sizeof in, 1) == c);
    CHECK_EQ(omp_target_memcpy(c, b, 2 * one, 0, 2 * one, 1, 0), 0);
#pragma omp target device(1) is_device_ptr(c)
    c[0] *= 10;
    CHECK_EQ(omp_target_memcpy(out, c, 3 * one, one, 0, HOST, 1), 0);
    CHECK(out[0] == 0 && out[1] == 30 && out[2] == 4 && out[3] == -1);
    omp_target_free(a, 0);
    omp_target_free(b, 0);
    omp_target_free(c, 1);
}

TEST(memcpy_rect_moves_a_block_between_shapes) {
    int in[3][4][5], out[2][3][4] = {0};
    fill_from(1, &in[0][0][0], 60);
    const size_t volume[] = {2, 2, 3}, origin[] = {0, 0, 0}, inside[] = {1, 1, 2},
                 corner[] = {0, 1, 1};
    const size_t large[] = {3, 4, 5}, small[] = {2, 3, 4}, size = sizeof(int);
    int *a = omp_target_alloc(sizeof out, 0), *b = omp_target_alloc(sizeof in, 1);
    CHECK_EQ(omp_target_memcpy_rect(a, in, size, 3, volume, origin, inside, small, large, 0, HOST),
             0);
    CHECK_EQ(omp_target_memcpy_rect(b, a, size, 3, volume, inside, origin, large, small, 1, 0), 0);
    CHECK_EQ(omp_target_memcpy_rect(out, b, size, 3, volume, corner, inside, small, large, HOST, 1),
             0);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 4; k++)
                CHECK_EQ(out[i][j][k], j > 0 && k > 0 ? in[i + 1][j][k + 1] : 0);
    omp_target_free(a, 0);
    omp_target_free(b, 1);
}

TEST(associated_memory_is_mapped_until_it_is_disassociated) {
    int a[2] = {1, 2}, *block = omp_target_alloc(3 * sizeof(int), 0);
    CHECK_EQ(omp_target_associate_ptr(a, block, sizeof a, sizeof(int), 0), 0);
    CHECK_EQ(omp_target_associate_ptr(a, block, sizeof a, sizeof(int), 0), 0);
    CHECK(omp_target_associate_ptr(a, block, sizeof a, 0, 0) != 0);
    CHECK(omp_get_mapped_ptr(&a[1], 0) == block + 2);
#pragma omp target map(tofrom : a)
    a[1] = 5;
#pragma omp target exit data map(delete : a)
    CHECK(a[1] == 2 && on_device(&a[1]) == 5);
#pragma omp target data map(ompx_hold, alloc : a)
    CHECK(omp_target_disassociate_ptr(a, 0) != 0);
    CHECK_EQ(omp_target_disassociate_ptr(a, 0), 0);
    CHECK(!PRESENT(a) && omp_target_disassociate_ptr(a, 0) != 0);
    omp_target_free(block, 0);
}

TEST(mapped_storage_cannot_be_disassociated) {
    int x = 0;
#pragma omp target data map(to : x)
    CHECK(omp_target_disassociate_ptr(&x, 0) != 0 && PRESENT(&x));
}

static void check_reached_in_place(int *host) {
    CHECK(host && omp_target_is_accessible(host, sizeof *host, 0));
    *host = 1;
#pragma omp target is_device_ptr(host)
    ++*host;
    CHECK_EQ(*host, 2);
}

TEST(kernels_reach_pinned_and_managed_memory_in_place) {
    int *pinned = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
    int *managed = llvm_omp_target_alloc_shared(sizeof(int), 0), *plain = malloc(sizeof(int));
    check_reached_in_place(pinned);
    check_reached_in_place(managed);
    CHECK(!omp_target_is_accessible(plain, sizeof(int), 0));
    CHECK(llvm_omp_target_lock_mem(plain, sizeof(int), 0) == plain);
    check_reached_in_place(plain);
    CHECK(!omp_target_is_accessible(plain, 1 << 20, 0));
    llvm_omp_target_unlock_mem(plain, 0);
    CHECK(!omp_target_is_accessible(plain, sizeof(int), 0));
    omp_free(pinned, llvm_omp_target_host_mem_alloc);
    llvm_omp_target_free_shared(managed, 0);
    free(plain);
}

TEST(impossible_allocation_returns_null) {
    CHECK(!omp_target_alloc((size_t)1 << 60, 0));
    CHECK(!omp_target_alloc(SIZE_MAX, 0));
}

SCENARIO(frees_twice_and_copies_from_nowhere) {
    int x = 0, *block = omp_target_alloc(sizeof x, 0);
    omp_target_free(block, 0);
    omp_target_free(block, 0);
    CHECK(omp_target_memcpy(&x, block, sizeof x, 0, 0, HOST, 0) != 0);
#pragma omp target map(tofrom : x)
    x++;
    CHECK_EQ(x, 1);
}

TEST(misused_routine_warns_and_the_program_goes_on) {
    struct outcome outcome =
        RUN_SCENARIO(frees_twice_and_copies_from_nowhere, "HEDDLE_OFFLOAD_POOL=0");
    CHECK_CONTAINS(outcome.output, "is not freed: it is not an allocation on device 0");
    CHECK_CONTAINS(outcome.output, "cannot copy on device 0");
    CHECK_EQ(outcome.status, 0);
}

PROCESS_TEST(pool_reuses_blocks_and_keeps_them_apart, "HEDDLE_OFFLOAD_POOL=64K") {
    void *first = omp_target_alloc(1000, 0);
    omp_target_free(first, 0);
    CHECK(omp_target_alloc(1010, 0) == first);
    enum { BLOCKS = 200 };
    unsigned char *blocks[BLOCKS];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < BLOCKS; i++) {
            size_t size = 1 + i * i * 2 + round;
            CHECK(omp_target_memset(blocks[i] = omp_target_alloc(size, 0), i, size, 0));
        }
        for (int i = 0; i < BLOCKS; i++) {
            unsigned char last;
            CHECK_EQ(omp_target_memcpy(&last, blocks[i], 1, 0, i * i * 2 + round, HOST, 0), 0);
            CHECK_EQ(last, i);
            omp_target_free(blocks[i], 0);
        }
    }
}

TEST(interop_object_describes_the_device_and_lends_a_stream) {
    NEEDS_TWO_DEVICES();
    omp_interop_t object = omp_interop_none;
    int x = 0;
#pragma omp target nowait device(1) map(tofrom : x) depend(out : x)
    x = 1;
#pragma omp interop init(targetsync : object) device(1) depend(in : x)
    CHECK_EQ(x, 1);
    CHECK_EQ(omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_ifr_cuda);
    CHECK_EQ(omp_get_interop_int(object, omp_ipr_device_num, NULL), 1);
    CHECK_TEXT(omp_get_interop_str(object, omp_ipr_vendor_name, NULL), "nvidia");
    CHECK(omp_get_interop_ptr(object, omp_ipr_device_context, NULL));
    CHECK(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL));
#pragma omp interop use(object)
#pragma omp interop destroy(object)
    CHECK(object == omp_interop_none);
}

PROCESS_TEST(soft_pause_keeps_the_data_and_hard_pause_starts_afresh) {
    int x = 1;
#pragma omp target enter data map(to : x)
    set_on_device(&per_device, 5);
    CHECK_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
    CHECK(on_device(&x) == 1 && on_device(&per_device) == 5);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
        CHECK(!PRESENT(&x));
#pragma omp target map(tofrom : x)
        x += per_device++;
        CHECK_EQ(x, 2 + round);
    }
}

PROCESS_TEST(allocation_outlasts_a_hard_pause) {
    int x = 7, *block = omp_target_alloc(sizeof x, 0);
    omp_target_memcpy(block, &x, sizeof x, 0, 0, 0, HOST);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
#pragma omp target is_device_ptr(block) map(from : x)
    x = *block + 1;
    CHECK_EQ(x, 8);
}

SCENARIO(dumps_the_table) {
    int a[5] = {0};
#pragma omp target data map(to : a)
    ompx_dump_mapping_tables();
}

TEST(dump_lists_each_mapping) {
    struct outcome outcome = RUN_SCENARIO(dumps_the_table);
    CHECK_CONTAINS(outcome.output, "device 0: 20 bytes at 0x");
    CHECK_CONTAINS(outcome.output, "references 1, ompx_hold 0");
    CHECK_CONTAINS(outcome.output, "declare target");
}
