// Device constructs of GCC's programs. Heddle chooses the device and runs the target task. In it,
// the program's own libgomp does the work on a device; on the host, mapping does nothing.
#include <string.h>

#include "abi/export.h"
#include "abi/gomp/depend.h"
#include "abi/gomp/libgomp.h"
#include "base/message.h"
#include "core/device/device.h"
#include "core/league.h"
#include "core/task/spawn.h"

// A device clause's number arrives as it is, except that omp_initial_device becomes FROM_IF_CLAUSE.
// libgomp takes that number for the host.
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

// Images.

static _Atomic bool has_images;

static bool accept_image(const void *table) {
    store_relaxed(&has_images, true);
    if (libgomp_load(table)) libgomp_attach_devices();
    return libgomp_is_loaded();
}

// Each image registers itself from a constructor. `table` lies in the same file.
GNU_ENTRY("GOMP_4.5", void, GOMP_offload_register_ver, unsigned version, const void *table,
          int type, const void *image) {
    if (accept_image(table))
        LIBGOMP(GOMP_offload_register_ver, entry_GOMP_offload_register_ver)(version, table, type,
                                                                            image);
}

GNU_ENTRY("GOMP_4.5", void, GOMP_offload_unregister_ver, unsigned version, const void *table,
          int type, const void *image) {
    if (libgomp_is_loaded())
        LIBGOMP(GOMP_offload_unregister_ver, entry_GOMP_offload_unregister_ver)(version, table,
                                                                                type, image);
}

GNU_ENTRY("GOMP_4.0.1", void, GOMP_offload_register, const void *table, int type,
          const void *image) {
    entry_GOMP_offload_register_ver(0, table, type, image);
}

GNU_ENTRY("GOMP_4.0.1", void, GOMP_offload_unregister, const void *table, int type,
          const void *image) {
    entry_GOMP_offload_unregister_ver(0, table, type, image);
}

static const char *why_no_device(void) {
    if (!load_relaxed(&has_images)) return "the program was built without device code";
    if (!libgomp_is_loaded())
        return "GCC's device code needs its libgomp.so.1, whose package on Debian is libgomp1";
    return "libgomp finds none; for NVIDIA's GPUs it needs the driver and a plugin, whose package "
           "on Debian is libgomp-plugin-nvptx1";
}

// Returns one of libgomp's devices, or FROM_IF_CLAUSE if the construct is to run on the host.
static int choose_device(int number) {
    if (number == FROM_IF_CLAUSE) return number;
    bool by_default = number == NO_CLAUSE || number == DEVICE_NUMBER_DEFAULT;
    if (by_default) number = device_default();
    if (number == INVALID_DEVICE) fatal("a device construct names omp_invalid_device");
    if (number >= 0 && number < libgomp_device_count()) return number;
    settings_load();
    if (settings.target_offload == OFFLOAD_MANDATORY &&
        ((by_default && device_default_is_missing()) ||
         device_resolve(number, "a device construct") != PROVIDER_HOST))
        fatal("OMP_TARGET_OFFLOAD is mandatory, but a construct has no device: %s",
              why_no_device());
    if (load_relaxed(&has_images) && !libgomp_is_loaded() &&
        settings.target_offload != OFFLOAD_DISABLED && number != DEVICE_NUMBER_HOST)
        WARN_ONCE("target regions run on the host: %s", why_no_device());
    return FROM_IF_CLAUSE;
}

// Target tasks.

typedef void region_entry(int device, void (*function)(void *), size_t count, void **addresses,
                          const size_t *sizes, const unsigned short *kinds, unsigned flags,
                          void **depend, void **arguments);
typedef void data_entry(int device, size_t count, void **addresses, const size_t *sizes,
                        const unsigned short *kinds, unsigned flags, void **depend);

// The payload of a target task. The arrays and the firstprivate copies follow it.
struct construct {
    void (*function)(void *addresses); // Of a region.
    data_entry *move_data;             // Of any other construct.
    int device;
    unsigned flags;
    size_t count;
    void **addresses;
    const size_t *sizes;
    const unsigned short *kinds;
    void **arguments; // Of a region's launch; a null word ends them.
};

// Steps past a launch argument.
static intptr_t take_value(void ***arguments) {
    intptr_t word = (intptr_t)*(*arguments)++;
    return word & ARGUMENT_VALUE_FOLLOWS ? (intptr_t)*(*arguments)++ : word >> ARGUMENT_VALUE_SHIFT;
}

// libgomp runs a region on the host if no image has it, so this is done for a device too.
static void begin_region(struct thread *self, void **arguments) {
    struct icvs icvs = icvs_initial();
    while (arguments && *arguments) {
        bool is_limit = ((intptr_t)*arguments & ARGUMENT_DEVICE_AND_ID) == ARGUMENT_THREAD_LIMIT;
        intptr_t value = take_value(&arguments);
        if (is_limit && value > 0) icvs.thread_limit = min_u64(value, NO_THREAD_LIMIT);
    }
    initial_region_begin(self, &icvs);
}

static void run_construct(void *payload) {
    const struct construct *it = payload;
    unsigned flags = it->flags & ~GOMP_NOWAIT;
    if (it->move_data) {
        it->move_data(it->device, it->count, it->addresses, it->sizes, it->kinds, flags, NULL);
        return;
    }
    struct thread *self = thread_current();
    begin_region(self, it->arguments);
    if (it->device == FROM_IF_CLAUSE)
        it->function(it->addresses);
    else
        LIBGOMP(GOMP_target_ext, region_entry)(it->device, it->function, it->count, it->addresses,
                                               it->sizes, it->kinds, flags, NULL, it->arguments);
    initial_region_end(self);
}

static bool is_kind(const struct construct *construct, size_t index, unsigned kind) {
    return index < construct->count && (construct->kinds[index] & 0xff) == kind &&
           construct->addresses[index];
}

// The data of a firstprivate Fortran array is followed by an item that points at the entry of its
// descriptor in the addresses. The descriptor's copy must lead to the data's.
static void attach_copy(const struct construct *given, size_t data, struct construct *copy) {
    if (!is_kind(given, data + 1, MAP_ATTACH)) return;
    size_t descriptor =
        ((uintptr_t)given->addresses[data + 1] - (uintptr_t)given->addresses) / sizeof(void *);
    if (descriptor >= data) return;
    memcpy((char *)copy->addresses[descriptor] + given->sizes[data + 1],
           (void *)&copy->addresses[data], sizeof(void *));
    copy->addresses[data + 1] = (void *)&copy->addresses[descriptor];
}

// A payload that is being measured or, if it has a `start`, filled.
struct payload {
    char *start;
    size_t size, alignment;
};

static void *append(struct payload *payload, const void *bytes, size_t size, size_t alignment) {
    size_t offset = align_up(payload->size, alignment);
    payload->size = offset + size;
    payload->alignment = max_u64(payload->alignment, alignment);
    return payload->start && bytes ? memcpy(payload->start + offset, bytes, size) : NULL;
}
#define APPEND(payload, array, count)                                                              \
    append(payload, (const void *)(array), (count) * sizeof *(array), __alignof__(*(array)))

static void lay_out(const struct construct *given, struct payload *payload) {
    struct construct unused, *copy = APPEND(payload, given, 1);
    if (!copy) copy = &unused;
    void **end = given->arguments;
    while (end && *end) take_value(&end);
    copy->arguments =
        (void **)APPEND(payload, given->arguments, end ? end - given->arguments + 1 : 0);
    copy->addresses = (void **)APPEND(payload, given->addresses, given->count);
    copy->sizes = APPEND(payload, given->sizes, given->count);
    copy->kinds = APPEND(payload, given->kinds, given->count);
    for (size_t i = 0; i < given->count; i++) {
        if (!is_kind(given, i, MAP_FIRSTPRIVATE)) continue;
        void *own = append(payload, given->addresses[i], given->sizes[i],
                           (size_t)1 << (given->kinds[i] >> 8));
        if (!own) continue;
        copy->addresses[i] = own;
        attach_copy(given, i, copy);
    }
}

static void start_task(const struct construct *construct, void **depend, const void *caller) {
    struct thread *self = thread_current();
    struct payload measured = {0};
    lay_out(construct, &measured);
    struct task *task =
        task_create(self, run_construct, measured.size, measured.alignment,
                    TASK_TARGET | (construct->flags & GOMP_NOWAIT ? 0 : TASK_UNDEFERRED));
    lay_out(construct, &(struct payload){.start = task->payload});

    struct dependence_list list;
    if (depend) gomp_decode_dependences(&list, depend);
    task_submit(self, task, depend ? &list : NULL, caller);
    if (depend) dependence_list_free(&list);
}

GNU_ENTRY("GOMP_4.5", void, GOMP_target_ext, int device, void (*function)(void *), size_t count,
          void **addresses, const size_t *sizes, const unsigned short *kinds, unsigned flags,
          void **depend, void **arguments) {
    start_task(&(struct construct){function, NULL, choose_device(device), flags, count, addresses,
                                   sizes, kinds, arguments},
               depend, CALLER);
}

// GCC 4.9 and 5 have no firstprivate, depend or nowait.
GNU_ENTRY("GOMP_4.0", void, GOMP_target, int number, void (*function)(void *), const void *table,
          size_t count, void **addresses, const size_t *sizes, const unsigned char *kinds) {
    int device = choose_device(number);
    struct thread *self = thread_current();
    begin_region(self, NULL);
    if (device == FROM_IF_CLAUSE)
        function(addresses);
    else
        LIBGOMP(GOMP_target, entry_GOMP_target)(device, function, table, count, addresses, sizes,
                                                kinds);
    initial_region_end(self);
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

// Data constructs. On the host only their dependences matter.

static int choose_device_for_data(int number, const void *caller) {
    static _Atomic bool has_looked;
    libgomp_attach_if_only_data(&has_looked, caller);
    return choose_device(number);
}

// libgomp keeps a stack of the thread's data regions, so it is told of those on the host too.
GNU_ENTRY("GOMP_4.5", void, GOMP_target_data_ext, int number, size_t count, void **addresses,
          const size_t *sizes, const unsigned short *kinds) {
    int device = choose_device_for_data(number, CALLER);
    if (libgomp_is_loaded())
        LIBGOMP(GOMP_target_data_ext, entry_GOMP_target_data_ext)(device, count, addresses, sizes,
                                                                  kinds);
}

GNU_ENTRY("GOMP_4.0", void, GOMP_target_end_data, void) {
    if (libgomp_is_loaded()) LIBGOMP(GOMP_target_end_data, entry_GOMP_target_end_data)();
}

#define OLD_DATA_ENTRY(name)                                                                       \
    GNU_ENTRY("GOMP_4.0", void, name, int number, const void *table, size_t count,                 \
              void **addresses, const size_t *sizes, const unsigned char *kinds) {                 \
        int device = choose_device(number);                                                        \
        if (libgomp_is_loaded())                                                                   \
            LIBGOMP(name, entry_##name)(device, table, count, addresses, sizes, kinds);            \
    }
OLD_DATA_ENTRY(GOMP_target_data)
OLD_DATA_ENTRY(GOMP_target_update)

// As in libgomp, `nowait` defers the construct only if it has dependences.
static void move_data(struct construct construct, void **depend, const void *caller) {
    if (construct.device == FROM_IF_CLAUSE)
        gomp_await_dependences(depend, construct.flags & GOMP_NOWAIT, caller);
    else if (depend)
        start_task(&construct, depend, caller);
    else
        run_construct(&construct);
}

#define DATA_ENTRY(name)                                                                           \
    GNU_ENTRY("GOMP_4.5", void, name, int number, size_t count, void **addresses,                  \
              const size_t *sizes, const unsigned short *kinds, unsigned flags, void **depend) {   \
        int device = choose_device_for_data(number, CALLER);                                       \
        move_data((struct construct){NULL, LIBGOMP(name, data_entry), device, flags, count,        \
                                     addresses, sizes, kinds, NULL},                               \
                  depend, CALLER);                                                                 \
    }
DATA_ENTRY(GOMP_target_update_ext)
DATA_ENTRY(GOMP_target_enter_exit_data)
