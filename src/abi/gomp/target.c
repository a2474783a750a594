// Device constructs of GCC's programs. They all run on the host, where mapping does nothing.
#include <string.h>

#include "abi/export.h"
#include "abi/gomp/depend.h"
#include "base/message.h"
#include "core/device/device.h"
#include "core/league.h"
#include "core/task/spawn.h"

// A device clause's number arrives as it is, except that omp_initial_device becomes FROM_IF_CLAUSE.
enum { NO_CLAUSE = -1, FROM_IF_CLAUSE = -2, INVALID_DEVICE = -4 };

// The low byte of an item's kind. The high one is the logarithm of its alignment.
enum { MAP_FIRSTPRIVATE = 0x0c, MAP_ATTACH = 0x50 };

// A launch argument is one word, unless its value follows in the next.
enum {
    ARGUMENT_VALUE_FOLLOWS = 0x80,
    ARGUMENT_DEVICE_AND_ID = 0xff7f,
    ARGUMENT_THREAD_LIMIT = 0x200, // For every device.
    ARGUMENT_VALUE_SHIFT = 16,
};

// GPU images.

static _Atomic bool has_images;

// Each image registers itself from a constructor. The argument lists differ, and none is needed.
GNU_ENTRY("GOMP_4.5", void, GOMP_offload_register_ver, void) { store_relaxed(&has_images, true); }
EXPORT_GNU(entry_GOMP_offload_register_ver, GOMP_offload_register, "GOMP_4.0.1");

// No image was loaded.
GNU_ENTRY("GOMP_4.5", void, GOMP_offload_unregister_ver, void) {}
EXPORT_GNU(entry_GOMP_offload_unregister_ver, GOMP_offload_unregister, "GOMP_4.0.1");

// Returns if the construct may run on the host.
static void fall_back_to_host(int number) {
    if (number == FROM_IF_CLAUSE) return;
    bool by_default = number == NO_CLAUSE || number == DEVICE_NUMBER_DEFAULT;
    if (by_default) number = device_default();
    if (number == INVALID_DEVICE) fatal("a device construct names omp_invalid_device");
    settings_load();
    if (settings.target_offload == OFFLOAD_MANDATORY &&
        ((by_default && device_default_is_missing()) ||
         device_resolve(number, "a device construct") != PROVIDER_HOST))
        fatal("OMP_TARGET_OFFLOAD is mandatory, but Heddle runs GCC's target regions only on the "
              "host; to offload, build with `heddle cc --gpu`");
    if (load_relaxed(&has_images) && settings.target_offload != OFFLOAD_DISABLED &&
        number != DEVICE_NUMBER_HOST)
        WARN_ONCE("Heddle does not load GCC's GPU images, so target regions run on the host; to "
                  "offload, build with `heddle cc --gpu`");
}

// Target regions.

struct items {
    size_t count;
    void **addresses;
    const size_t *sizes;
    const unsigned short *kinds;
};

// The payload of a target task. The firstprivate copies follow the addresses.
struct target_region {
    void (*function)(void *addresses);
    unsigned thread_limit; // 0 when not given.
    void *addresses[];
};

static void run_region(void (*function)(void *), void *addresses, unsigned thread_limit) {
    struct thread *self = thread_current();
    struct icvs icvs = icvs_initial();
    if (thread_limit) icvs.thread_limit = thread_limit;
    initial_region_begin(self, &icvs);
    function(addresses);
    initial_region_end(self);
}

static void run_target_task(void *payload) {
    struct target_region *region = payload;
    run_region(region->function, region->addresses, region->thread_limit);
}

static unsigned thread_limit_in(void *const *arguments) {
    while (arguments && *arguments) {
        intptr_t word = (intptr_t)*arguments++;
        intptr_t value =
            word & ARGUMENT_VALUE_FOLLOWS ? (intptr_t)*arguments++ : word >> ARGUMENT_VALUE_SHIFT;
        if ((word & ARGUMENT_DEVICE_AND_ID) == ARGUMENT_THREAD_LIMIT && value > 0)
            return min_u64(value, NO_THREAD_LIMIT);
    }
    return 0;
}

static bool is_kind(const struct items *items, size_t index, unsigned kind) {
    return index < items->count && (items->kinds[index] & 0xff) == kind && items->addresses[index];
}

// The data of a firstprivate Fortran array is followed by an item that points at the entry of its
// descriptor in the addresses. The descriptor's copy must lead to the data's.
static void attach_copy(const struct items *items, size_t data, struct target_region *region) {
    if (!is_kind(items, data + 1, MAP_ATTACH)) return;
    size_t descriptor =
        ((uintptr_t)items->addresses[data + 1] - (uintptr_t)items->addresses) / sizeof(void *);
    if (descriptor < data)
        memcpy((char *)region->addresses[descriptor] + items->sizes[data + 1],
               &region->addresses[data], sizeof(void *));
}

// Returns the payload's size and raises `*alignment` to its own; given a region, fills it too.
static size_t lay_out(const struct items *items, struct target_region *region, size_t *alignment) {
    size_t end = sizeof *region + items->count * sizeof *region->addresses;
    for (size_t i = 0; i < items->count; i++) {
        if (region) region->addresses[i] = items->addresses[i];
        if (!is_kind(items, i, MAP_FIRSTPRIVATE)) continue;
        size_t own_alignment = (size_t)1 << (items->kinds[i] >> 8);
        *alignment = max_u64(*alignment, own_alignment);
        size_t start = align_up(end, own_alignment);
        end = start + items->sizes[i];
        if (!region) continue;
        region->addresses[i] = memcpy((char *)region + start, items->addresses[i], items->sizes[i]);
        attach_copy(items, i, region);
    }
    return end;
}

GNU_ENTRY("GOMP_4.5", void, GOMP_target_ext, int device, void (*function)(void *), size_t count,
          void **addresses, const size_t *sizes, const unsigned short *kinds, unsigned flags,
          void **depend, void **arguments) {
    fall_back_to_host(device);
    struct thread *self = thread_current();
    struct items items = {count, addresses, sizes, kinds};
    size_t alignment = _Alignof(struct target_region), size = lay_out(&items, NULL, &alignment);
    struct task *task = task_create(self, run_target_task, size, alignment,
                                    TASK_TARGET | (flags & GOMP_NOWAIT ? 0 : TASK_UNDEFERRED));
    struct target_region *region = task->payload;
    region->function = function;
    region->thread_limit = thread_limit_in(arguments);
    lay_out(&items, region, &alignment);

    struct dependence_list list;
    if (depend) gomp_decode_dependences(&list, depend);
    task_submit(self, task, depend ? &list : NULL, CALLER);
    if (depend) dependence_list_free(&list);
}

// GCC 4.9 and 5 have no firstprivate, depend or nowait.
GNU_ENTRY("GOMP_4.0", void, GOMP_target, int device, void (*function)(void *),
          UNUSED const void *table, UNUSED size_t count, void **addresses) {
    fall_back_to_host(device);
    run_region(function, addresses, 0);
}

GNU_ENTRY("GOMP_5.1.2", void *, GOMP_target_map_indirect_ptr, void *function) { return function; }

// Teams in a target region. GCC's code loops over them in its own frame, so they run in turn, and
// there are as few as the clause allows.

static void begin_team(struct thread *self, unsigned number, unsigned count,
                       unsigned thread_limit) {
    struct icvs icvs = *self->task->icvs;
    if (!thread_limit) thread_limit = league_thread_limit();
    if (thread_limit) icvs.thread_limit = min_u64(thread_limit, NO_THREAD_LIMIT);
    initial_region_begin(self, &icvs);
    struct contention_group *group = self->member->team->group;
    group->team_number = number;
    group->num_teams = count;
}

// Returns whether there is another team to run.
GNU_ENTRY("GOMP_5.1", bool, GOMP_teams4, unsigned least, UNUSED unsigned most,
          unsigned thread_limit, bool first) {
    struct thread *self = thread_current();
    if (first) {
        begin_team(self, 0, max_u64(least, 1), thread_limit);
        return true;
    }
    const struct contention_group *group = self->member->team->group;
    unsigned next = group->team_number + 1, count = group->num_teams;
    initial_region_end(self);
    if (next < count) begin_team(self, next, count, thread_limit);
    return next < count;
}

// Before GCC 12 the body runs once.
GNU_ENTRY("GOMP_4.0", void, GOMP_teams, UNUSED unsigned count, unsigned thread_limit) {
    if (thread_limit)
        icvs_modify(thread_current())->thread_limit = min_u64(thread_limit, NO_THREAD_LIMIT);
}

// Data constructs. Only the device and the dependences matter.

GNU_ENTRY("GOMP_4.5", void, GOMP_target_data_ext, int device) { fall_back_to_host(device); }
EXPORT_GNU(entry_GOMP_target_data_ext, GOMP_target_data, "GOMP_4.0");
EXPORT_GNU(entry_GOMP_target_data_ext, GOMP_target_update, "GOMP_4.0");

GNU_ENTRY("GOMP_4.0", void, GOMP_target_end_data, void) {}

GNU_ENTRY("GOMP_4.5", void, GOMP_target_update_ext, int device, UNUSED size_t count,
          UNUSED void **addresses, UNUSED const size_t *sizes, UNUSED const unsigned short *kinds,
          unsigned flags, void **depend) {
    fall_back_to_host(device);
    gomp_await_dependences(depend, flags & GOMP_NOWAIT, CALLER);
}
EXPORT_GNU(entry_GOMP_target_update_ext, GOMP_target_enter_exit_data, "GOMP_4.5");
