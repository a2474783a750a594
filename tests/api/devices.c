// The device routines, on the host and through a provider that stands in for the offload library.
#include <omp.h>

#include "check.h"
#include "core/device/provider.h"

#include <stdlib.h>
#include <string.h>

TEST(the_host_is_the_only_device) {
    CHECK_EQ(omp_get_num_devices(), 0);
    CHECK_EQ(omp_get_initial_device(), 0);
    CHECK_EQ(omp_get_device_num(), 0);
#ifdef __clang__
    CHECK_EQ(omp_get_device_from_uid(omp_get_uid_from_device(0)), omp_get_initial_device());
#else
    CHECK_EQ(omp_get_device_from_uid(omp_get_uid_from_device(0)), omp_initial_device);
#endif
    CHECK_EQ(omp_get_device_from_uid("no such device"), omp_invalid_device);
    CHECK(!omp_get_uid_from_device(1));
}

TEST(host_memory_is_present_and_cannot_be_associated) {
    char *block = omp_target_alloc(8, 0);
    CHECK(omp_target_memset(block, 'x', 8, omp_initial_device) == block);
    CHECK_EQ(omp_target_memcpy(block, "-ab", 3, 5, 1, 0, omp_initial_device), 0);
    CHECK_TEXT(block, "xxxxxab");
    CHECK(omp_target_is_present(block, 0) && omp_target_is_accessible(block, 8, 0));
    CHECK(omp_get_mapped_ptr(block, 0) == block);
    CHECK(omp_target_associate_ptr(block, block, 8, 0, 0) != 0);
    CHECK(omp_target_disassociate_ptr(block, 0) != 0);
    omp_target_free(block, 0);
}

TEST(a_wrong_device_number_fails) {
    char byte = 0;
    CHECK(!omp_target_alloc(8, 1) && !omp_target_alloc(8, omp_invalid_device));
    CHECK(!omp_target_is_present(&byte, 1) && !omp_get_mapped_ptr(&byte, 1));
    CHECK(omp_target_memcpy(&byte, "x", 1, 0, 0, 0, 1) != 0 && byte == 0);
}

TEST(a_rectangle_is_copied_between_arrays_of_different_shapes) {
    short from[3][4][5], to[2][3][4] = {0};
    for (int i = 0; i < 60; i++) from[i / 20][i / 5 % 4][i % 5] = (short)(i + 1);
    size_t volume[] = {2, 2, 3}, to_at[] = {0, 1, 1}, from_at[] = {1, 2, 0};
    size_t to_shape[] = {2, 3, 4}, from_shape[] = {3, 4, 5};
    CHECK_EQ(omp_target_memcpy_rect(to, from, sizeof(short), 3, volume, to_at, from_at, to_shape,
                                    from_shape, 0, 0),
             0);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 4; k++)
                CHECK_EQ(to[i][j][k], j && k ? from[i + 1][j + 1][k - 1] : 0);
    from_shape[2] = SIZE_MAX / 2;
    CHECK(omp_target_memcpy_rect(to, from, sizeof(short), 3, volume, to_at, from_at, to_shape,
                                 from_shape, 0, 0) != 0);
    CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, 0) >= 3);
}

TEAM_TEST(asynchronous_copies_wait_for_their_depend_objects) {
    int first[2] = {0}, second[2] = {0}, third[2] = {0};
#pragma omp parallel
#pragma omp single
    {
        omp_depend_t objects[3];
        omp_event_handle_t gate = {0};
#pragma omp depobj(objects[0]) depend(inout : first)
#pragma omp depobj(objects[1]) depend(inout : second)
#pragma omp depobj(objects[2]) depend(inout : third)
#pragma omp task detach(gate) depend(out : first) shared(first)
        first[0] = 1;
        size_t volume = 2, offset = 0;
        CHECK_EQ(omp_target_memcpy_async(second, first, sizeof first, 0, 0, 0, 0, 2, objects), 0);
        CHECK_EQ(omp_target_memcpy_rect_async(third, second, sizeof(int), 1, &volume, &offset,
                                              &offset, &volume, &volume, 0, 0, 2, objects + 1),
                 0);
        CHECK(omp_target_memset_async(second, 0, sizeof second, 0, 1, objects + 1) == second);
        volume = 0;
        first[1] = 2;
        omp_fulfill_event(gate);
#pragma omp taskwait
#pragma omp depobj(objects[0]) destroy
#pragma omp depobj(objects[1]) destroy
#pragma omp depobj(objects[2]) destroy
    }
    CHECK(third[0] == 1 && third[1] == 2 && second[1] == 0);
}

TEST(an_empty_interop_object_has_no_properties) {
    omp_interop_code_ code;
    CHECK_EQ(omp_get_interop_int(omp_interop_none, omp_ipr_fr_id, &code), 0);
    CHECK_EQ(code, omp_irc_empty);
    CHECK(!omp_get_interop_ptr(omp_interop_none, (omp_interop_property_t)-10, &code));
    CHECK_EQ(code, omp_irc_out_of_range);
    CHECK_TEXT(omp_get_interop_name(omp_interop_none, omp_ipr_targetsync), "targetsync");
}

SCENARIO(allocates_on_a_missing_device) { omp_target_alloc(8, 3); }

TEST(mandatory_offload_refuses_a_missing_device) {
    CHECK_EQ(RUN_SCENARIO(allocates_on_a_missing_device).status, 0);
    struct outcome outcome =
        RUN_SCENARIO(allocates_on_a_missing_device, "OMP_TARGET_OFFLOAD=mandatory");
    CHECK_EQ(outcome.status, 1);
    CHECK_CONTAINS(outcome.output, "omp_target_alloc: there is no device 3");
}

// Two devices. Their addresses have a bit set that makes the host fault if it touches them.

static const uintptr_t DEVICE_BIT = (uintptr_t)1 << 54;
static int live_blocks[3], last_device, pauses;

static char *visible(void *address) { return (char *)((uintptr_t)address & ~DEVICE_BIT); }
static int count_devices(void) { return 2; }
static const char *uid_of(int device) { return device ? "second" : "first"; }

static void *allocate(int device, enum driver_memory kind, size_t size, UNUSED const void *caller) {
    live_blocks[kind]++;
    last_device = device;
    return (void *)((uintptr_t)malloc(size) | (kind == MEMORY_DEVICE ? DEVICE_BIT : 0));
}

static void release(UNUSED int device, enum driver_memory kind, void *address,
                    UNUSED const void *caller) {
    live_blocks[kind]--;
    free(visible(address));
}

static bool copy(const struct device_copy *request, UNUSED const void *caller) {
    return memcpy(visible(request->to.address), visible(request->from.address),
                  request->element_size);
}

static bool fill(UNUSED int device, void *address, int byte, size_t size, UNUSED bool nowait,
                 UNUSED const void *caller) {
    return memset(visible(address), byte, size);
}

static bool pause_device(UNUSED int device, UNUSED bool hard) { return ++pauses; }
static bool pin(UNUSED void *host, UNUSED size_t size) { return true; }
static bool unpin(UNUSED void *host) { return true; }

void heddle_offload_attach(const struct offload_provider *provider);

static void attach(void) {
    static const struct offload_provider provider = {.device_count = count_devices,
                                                     .device_uid = uid_of,
                                                     .allocate = allocate,
                                                     .release = release,
                                                     .copy = copy,
                                                     .fill = fill,
                                                     .pin = pin,
                                                     .unpin = unpin,
                                                     .pause = pause_device};
    heddle_offload_attach(&provider);
}

PROCESS_TEST(the_host_is_numbered_after_the_devices, "OMP_DEFAULT_DEVICE=1") {
    attach();
    // A GCC that has no offload targets would answer direct calls itself.
    int (*volatile queries[])(void) = {omp_get_num_devices, omp_get_initial_device};
    CHECK(queries[0]() == 2 && queries[1]() == 2);
    CHECK_EQ(omp_get_device_from_uid("second"), omp_get_default_device());
    char text[4], *block = omp_target_alloc(4, 1);
    CHECK_EQ(omp_target_memcpy(block, "abc", 4, 0, 0, 1, 2), 0);
    CHECK_EQ(omp_target_memcpy(text, block, 3, 0, 1, omp_initial_device, 1), 0);
    CHECK_TEXT(text, "bc");
    omp_target_free(block, 1);
    CHECK_EQ(live_blocks[MEMORY_DEVICE], 0);
    CHECK(omp_pause_resource(omp_pause_soft, 0) == 0 && pauses == 1);
    CHECK(omp_pause_resource_all(omp_pause_soft) == 0 && pauses == 3);
}

PROCESS_TEST(allocators_reach_the_memory_of_a_device, "OMP_DEFAULT_DEVICE=0") {
    attach();
    omp_allocator_handle_t on_second = omp_get_device_allocator(1, omp_default_mem_space);
    char *block = omp_calloc(4, 4, on_second);
    CHECK(live_blocks[MEMORY_DEVICE] == 1 && last_device == 1);
    CHECK_EQ(omp_target_memcpy(block, "moved", 5, 0, 0, 1, 2), 0);
    block =
        omp_realloc(block, 100, omp_get_devices_all_allocator(omp_default_mem_space), on_second);
    CHECK_TEXT(block, "moved");
    CHECK(live_blocks[MEMORY_DEVICE] == 0 && live_blocks[MEMORY_MANAGED] == 1);
    block = omp_realloc(block, 100, ompx_gnu_pinned_mem_alloc, omp_null_allocator);
    CHECK(live_blocks[MEMORY_MANAGED] == 0 && live_blocks[MEMORY_PINNED] == 1);
    omp_free(block, omp_null_allocator);
    CHECK_EQ(live_blocks[MEMORY_PINNED], 0);
}

PROCESS_TEST(an_interop_property_has_one_type, "OMP_DEFAULT_DEVICE=0") {
    attach();
    struct interop object = {.vendor_name = "vendor", .device_number = 1, .context = &object};
    omp_interop_t interop = (omp_interop_t)(uintptr_t)&object;
    omp_interop_code_ code;
    CHECK(omp_get_interop_int(interop, omp_ipr_device_num, &code) == 1 && code == omp_irc_success);
    CHECK_TEXT(omp_get_interop_str(interop, omp_ipr_vendor_name, NULL), "vendor");
    CHECK(omp_get_interop_ptr(interop, omp_ipr_device_context, NULL) == &object);
    CHECK(!omp_get_interop_int(interop, omp_ipr_vendor_name, &code) && code == omp_irc_type_str);
    CHECK(!omp_get_interop_ptr(interop, omp_ipr_targetsync, &code) && code == omp_irc_no_value);
}
