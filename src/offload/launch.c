#include "offload/launch.h"

#include <string.h>

#include "base/message.h"
#include "offload/geometry.h"
#include "offload/transfer.h"

enum { MAX_PRIVATE_ALIGNMENT = 256 };

// With ITEM_ATTACH, the private variable is a pointer at `base`, which starts out translated.
static char *private_original(const struct item *item) {
    return item->type & ITEM_ATTACH ? item->base : item->begin;
}

// Each copy is aligned as well as its original is. Returns the size of all of them.
static size_t lay_out_privates(struct operation *operation) {
    size_t size = 0;
    FOR_EACH (item, operation->items) {
        if (item->role != ROLE_PRIVATE) continue;
        uintptr_t address = (uintptr_t)private_original(item) | MAX_PRIVATE_ALIGNMENT;
        item->private_offset = align_up(size, address & -address);
        size = item->private_offset + item->size;
    }
    return size;
}

static void fill_private(struct operation *operation, const struct item *item) {
    char *copy = operation->private_values.at + item->private_offset;
    const char *original = private_original(item);
    if (item->type & (ITEM_TO | ITEM_ATTACH)) memcpy(copy, original, item->size);
    if (item->type & ITEM_ATTACH) memcpy(copy, &(char *){item_device_base(item)}, sizeof(char *));
    FOR_EACH (capture, operation->items) {
        size_t offset = (uintptr_t)capture->base - (uintptr_t)original;
        if (capture->role == ROLE_CAPTURE && offset < item->size)
            memcpy(copy + offset, &(char *){item_device_base(capture)}, sizeof(char *));
    }
}

// All firstprivate arrays and structures travel in one block.
static void send_privates(struct operation *operation) {
    size_t size = lay_out_privates(operation);
    if (likely(size == 0)) return;
    VECTOR_RESERVE(operation->private_values, size);
    FOR_EACH (item, operation->items)
        if (item->role == ROLE_PRIVATE) fill_private(operation, item);
    operation->privates =
        (struct device_block){pool_allocate(&operation->device->pool, size), size};
    if (!operation->privates.address) operation_fail(operation, "allocate firstprivate variables");
    VECTOR_PUSH(operation->transfers[TO_DEVICE],
                (struct transfer){.host = operation->private_values.at,
                                  .device = operation->privates.address,
                                  .size = size,
                                  .rows = 1,
                                  .name = "firstprivate"});
    transfers_start(operation, TO_DEVICE);
}

// The block stays with the operation's record, which has one kernel at a time. Each leaves its
// counter zero, so a launch neither allocates nor clears anything unless it needs a larger block.
static void *provide_launch_environment(struct operation *operation, size_t size) {
    struct device *device = operation->device;
    struct device_block *block = &operation->launch_environment;
    if (size == 0) return NULL;
    if (likely(size <= block->size)) return block->address;
    if (block->address && !pool_release(&device->pool, block->address, block->size))
        operation_fail(operation, "free a reduction buffer");
    *block = (struct device_block){pool_allocate(&device->pool, size), size};
    if (!block->address || !gpu_fill(&device->gpu, operation->stream, block->address, 0,
                                     sizeof(struct launch_environment)))
        operation_fail(operation, "allocate a reduction buffer");
    return block->address;
}

static void *argument_of(const struct operation *operation, const struct item *item) {
    if (item->role == ROLE_VALUE) return item->base;
    if (item->role != ROLE_PRIVATE) return item_device_base(item);
    uintptr_t copy = (uintptr_t)operation->privates.address + item->private_offset;
    return (void *)(copy + ((uintptr_t)item->base - (uintptr_t)private_original(item)));
}

// Every parameter has eight bytes, and the launch environment is the first.
static void **collect_parameters(struct operation *operation, void *launch_environment) {
    operation->arguments.count = operation->parameters.count = 0;
    VECTOR_PUSH(operation->arguments, launch_environment);
    FOR_EACH (item, operation->items)
        if (item->type & ITEM_PARAMETER)
            VECTOR_PUSH(operation->arguments, argument_of(operation, item));
    FOR_EACH (argument, operation->arguments) VECTOR_PUSH(operation->parameters, argument);
    return operation->parameters.at;
}

static const char *mode_name(const struct kernel *kernel) {
    switch (kernel->environment.mode) {
    case KERNEL_GENERIC: return "generic";
    case KERNEL_SPMD: return "SPMD";
    case KERNEL_CONVERTED: return "generic made SPMD";
    default: return "bare";
    }
}

static bool mark_time(const struct operation *operation, int which) {
    return likely(!events_wanted) ||
           gpu_marker_record(&operation->device->gpu, operation->timing[which], operation->stream);
}

void launch_kernel(struct operation *operation, struct kernel *kernel,
                   const struct kernel_arguments *arguments) {
    struct device *device = operation->device;
    if (arguments->dynamic_shared_size > 0 &&
        !gpu_kernel_allow_shared(&device->gpu, &kernel->code, arguments->dynamic_shared_size))
        operation_fail(operation, "launch a kernel");
    struct geometry geometry;
    if (!geometry_choose(&geometry, device, kernel, arguments))
        operation_fail(operation, "size a kernel");
    send_privates(operation);
    size_t environment_size = launch_environment_size(&kernel->environment, geometry.teams);
    void **parameters =
        collect_parameters(operation, provide_launch_environment(operation, environment_size));

    operation->kernel_event = (struct event){
        .kind = EVENT_KERNEL_SUBMIT,
        .device = device->number,
        .origin = &operation->origin,
        .name = kernel->name,
        .from = kernel->host,
        .requested_teams = arguments->teams[0] < 0 ? 1 : arguments->teams[0],
        .teams = geometry.teams,
        .threads = geometry.threads,
        .mode = mode_name(kernel),
    };
    operation->kernel_is_running = operation->is_pending = true;
    event_begin(&operation->kernel_event);
    if (!mark_time(operation, 0) ||
        !gpu_launch(&device->gpu, operation->stream, &kernel->code, &geometry.grid, parameters) ||
        !mark_time(operation, 1))
        operation_fail(operation, "launch a kernel");
    event_end(&operation->kernel_event);
}
