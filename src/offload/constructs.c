// The entry points that clang calls to register device code and to run device constructs.
#include <stdlib.h>

#include "base/message.h"
#include "offload/launch.h"
#include "offload/mapping.h"

EXPORTED void __tgt_register_lib(const struct binary_descriptor *binary) { programs_add(binary); }

// Called by dlclose, and as the process exits.
EXPORTED void __tgt_unregister_lib(const struct binary_descriptor *binary) {
    if (devices_are_exiting()) return;
    struct program *program = programs_remove(binary);
    if (program && program->visited) devices_unload(program);
    free(program);
}

// `event` takes the construct's begin, and is the caller's to end.
static struct operation *begin_construct(struct device *device, struct origin *origin,
                                         struct event *event, size_t item_count,
                                         const struct clauses *clauses) {
    if (unlikely(events_wanted)) {
        origin->id = events_new_id();
        *event =
            (struct event){.kind = EVENT_CONSTRUCT, .device = device->number, .origin = origin};
        event_begin(event);
    }
    struct operation *operation = operation_begin(device, origin);
    items_collect(&operation->items, item_count, clauses);
    return operation;
}

// Returns non-zero to have the program run the region on the host. The sizes that it is given
// repeat those in `arguments`.
EXPORTED int __tgt_target_kernel(const struct source_location *location, int64_t device_number,
                                 UNUSED int32_t teams, UNUSED int32_t threads, const void *region,
                                 const struct kernel_arguments *arguments) {
    struct origin origin = {.construct = CONSTRUCT_TARGET, .location = location, .caller = CALLER};
    struct device *device = device_select(device_number, &origin);
    if (!device) return 1;
    struct kernel *kernel = modules_find_kernel(device, region, &origin);
    if (arguments->version != KERNEL_ARGUMENTS_VERSION)
        fatal("the target region%s was not built by clang-22: its arguments have version %u",
              describe_place(&origin).text, arguments->version);
    origin.nowait = arguments->flags & KERNEL_NOWAIT;

    struct event event;
    struct operation *operation =
        begin_construct(device, &origin, &event, arguments->item_count, &arguments->clauses);
    mapping_enter(operation);
    operation_send(operation);
    launch_kernel(operation, kernel, arguments);
    operation_finish(operation);
    event_end(&event);
    return 0;
}

static void run_data_construct(struct origin origin, int64_t device_number,
                               void plan(struct operation *), int32_t item_count,
                               const struct clauses *clauses) {
    struct device *device = device_select(device_number, &origin);
    if (!device) return;
    struct event event;
    struct operation *operation = begin_construct(device, &origin, &event, item_count, clauses);
    plan(operation);
    operation_send(operation);
    operation_finish(operation);
    event_end(&event);
}

// The `nowait` forms have four more parameters, which are unused: the task has the dependences.
#define DATA_ENTRY(name, construct, nowait, plan)                                                  \
    EXPORTED void name(const struct source_location *location, int64_t device_number,              \
                       int32_t count, void **bases, void **begins, const int64_t *sizes,           \
                       const uint64_t *types, const char *const *names,                            \
                       mapper_function *const *mappers) {                                          \
        run_data_construct((struct origin){construct, nowait, location, CALLER, 0}, device_number, \
                           plan, count,                                                            \
                           &(struct clauses){bases, begins, sizes, types, names, mappers});        \
    }

#define DATA_ENTRIES(verb, construct, plan)                                                        \
    DATA_ENTRY(__tgt_target_data_##verb##_mapper, construct, false, plan)                          \
    DATA_ENTRY(__tgt_target_data_##verb##_nowait_mapper, construct, true, plan)

DATA_ENTRIES(begin, CONSTRUCT_ENTER_DATA, mapping_enter)
DATA_ENTRIES(end, CONSTRUCT_EXIT_DATA, mapping_exit)
DATA_ENTRIES(update, CONSTRUCT_UPDATE, mapping_update)

EXPORTED int64_t __tgt_mapper_num_components(const void *handle) {
    return (int64_t)items_count_components(handle);
}

EXPORTED void __tgt_push_mapper_component(void *handle, void *base, void *begin, int64_t size,
                                          int64_t type, const char *name) {
    items_push_component(handle, base, begin, (size_t)size, (uint64_t)type, name);
}
