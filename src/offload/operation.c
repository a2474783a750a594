#include "offload/operation.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cancellation.h"
#include "base/message.h"
#include "offload/mapping.h"
#include "offload/transfer.h"

enum { SECONDS_FOR_EXIT = 5 }; // For which one failed thread lets another run the exit handlers.

// flang's names begin with _Q. Its runtime writes out the program's files in an exit handler, which
// a `stop` must therefore run. Any further failure ends the process at once.
static void exit_if_fortran(const char *kernel, const char *place, int device) {
    static _Atomic bool is_ending;
    static _Atomic pthread_t ender;
    if (strncmp(kernel, "_Q", 2) != 0) return;
    if (exchange_relaxed(&is_ending, true)) {
        if (!pthread_equal(load_relaxed(&ender), pthread_self())) sleep(SECONDS_FOR_EXIT);
        return;
    }
    store_relaxed(&ender, pthread_self());
    inform("error: the target region%s (%s) failed on device %d: %s", place, kernel, device,
           gpu_error());
    devices_abandon();
    exit(EXIT_FAILURE);
}

void operation_fail(struct operation *operation, const char *action) {
    struct phrase place = describe_place(&operation->origin);
    int device = operation->device->number;
    // A kernel's fault shows in whichever call comes next.
    if (operation->kernel_is_running) {
        struct phrase kernel = describe_kernel(operation->kernel_event.name);
        exit_if_fortran(kernel.text, place.text, device);
        fatal("the target region%s (%s) failed on device %d: %s", place.text, kernel.text, device,
              gpu_error());
    }
    if (operation->origin.construct != CONSTRUCT_NONE || operation->task_event)
        fatal("cannot %s on device %d%s: %s", action, device, place.text, gpu_error());
    if (!operation->has_failed)
        warn_user("cannot %s on device %d: %s", action, device, gpu_error());
    operation->has_failed = true;
}

char *device_allocate(struct device *device, const struct event *event) {
    struct event allocation = *event;
    event_begin(&allocation);
    char *block = pool_allocate(&device->pool, event->size);
    allocation.to = block;
    event_end(&allocation);
    return block;
}

void device_release(struct device *device, const struct event *event) {
    event_begin(event);
    if (!pool_release(&device->pool, (char *)event->to, event->size))
        fatal("cannot free memory on device %d: %s", device->number, gpu_error());
    event_end(event);
}

static COLD struct operation *create_operation(struct device *device) {
    struct operation *operation = allocate_lines(sizeof *operation, "a device operation");
    const struct gpu *gpu = &device->gpu;
    operation->device = device;
    if (!gpu_marker_create(gpu, false, &operation->sent) ||
        !gpu_marker_create(gpu, true, &operation->timing[0]) ||
        !gpu_marker_create(gpu, true, &operation->timing[1]))
        fatal("cannot create an event on device %d: %s", device->number, gpu_error());
    return operation;
}

static void destroy_operation(struct operation *operation) {
    struct device *device = operation->device;
    const struct gpu *gpu = &device->gpu;
    struct device_block environment = operation->launch_environment;
    stream_discard(gpu, &operation->own_stream);
    if (!gpu_marker_destroy(gpu, operation->sent) ||
        !gpu_marker_destroy(gpu, operation->timing[0]) ||
        !gpu_marker_destroy(gpu, operation->timing[1]) ||
        (environment.address &&
         !pool_release(&device->pool, environment.address, environment.size)))
        fatal("cannot destroy an event on device %d: %s", device->number, gpu_error());
    void *blocks[] = {operation->items.at,
                      operation->pinned.at,
                      operation->leaving.at,
                      operation->sources.at,
                      operation->transfers[TO_DEVICE].at,
                      operation->transfers[FROM_DEVICE].at,
                      operation->attachments.at,
                      operation->private_values.at,
                      operation->arguments.at,
                      operation->parameters.at,
                      operation};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
}

struct operation *operation_begin(struct device *device, const struct origin *origin) {
    pthread_mutex_lock(&device->lock);
    struct operation *operation = device->idle_operations;
    if (operation) device->idle_operations = operation->next;
    device->busy_operations++;
    struct shared_stream *shared =
        origin->nowait ? streams_join(&device->gpu, &device->streams) : NULL;
    pthread_mutex_unlock(&device->lock);
    if (unlikely(!operation)) operation = create_operation(device);
    operation->origin = *origin;
    operation->shared_stream = shared;
    operation->stream =
        shared ? shared->handle : stream_provide(&device->gpu, &operation->own_stream);
    return operation;
}

// A source planned its copies in an earlier pass, and waits only for passes earlier still, so
// these waits form no cycle. If its record has been reused since, its marker is merely later.
static void follow_sources(struct operation *operation) {
    HOLD_CANCELLATION();
    struct device *device = operation->device;
    FOR_EACH (source, operation->sources) {
        pthread_mutex_lock(&device->lock);
        while (source->operation->sent_pass < source->pass)
            pthread_cond_wait(&device->progress, &device->lock);
        pthread_mutex_unlock(&device->lock);
        if (!gpu_stream_follow(&device->gpu, operation->stream, source->operation->sent))
            operation_fail(operation, "order two streams");
        operation->is_pending = true;
    }
    operation->sources.count = 0;
}

void operation_send(struct operation *operation) {
    struct device *device = operation->device;
    follow_sources(operation);
    transfers_start(operation, TO_DEVICE);
    if (!operation->is_writer) return;
    if (!gpu_marker_record(&device->gpu, operation->sent, operation->stream))
        operation_fail(operation, "order two streams");
    pthread_mutex_lock(&device->lock);
    operation->sent_pass = operation->pass;
    pthread_cond_broadcast(&device->progress);
    pthread_mutex_unlock(&device->lock);
    operation->is_writer = false;
}

static void wait_for_stream(struct operation *operation) {
    if (operation->is_pending && !gpu_stream_wait(&operation->device->gpu, operation->stream))
        operation_fail(operation, "complete a copy");
    operation->is_pending = false;
}

// The references are given up only now. Were that done as the kernel is launched, another thread
// could take a count to zero and copy the data back while the kernel still wrote to it.
static void conclude_kernel(struct operation *operation) {
    wait_for_stream(operation);
    if (unlikely(events_wanted)) {
        struct event *done = &operation->kernel_event;
        done->kind = EVENT_KERNEL_DONE;
        if (!gpu_marker_interval(&operation->device->gpu, operation->timing, &done->nanoseconds))
            operation_fail(operation, "time a kernel");
        event_instant(done);
    }
    operation->kernel_is_running = false;
    mapping_exit_kernel(operation);
    follow_sources(operation);
}

static void free_mapping(struct device *device, const struct origin *origin,
                         struct mapping *mapping) {
    if (mapping->kind == MAPPING_COUNTED)
        device_release(device, &(struct event){.kind = EVENT_RELEASE,
                                               .device = device->number,
                                               .origin = origin,
                                               .to = mapping->device - mapping->padding,
                                               .from = mapping->host,
                                               .size = mapping->padding + mapping->size});
    mapping_free(mapping);
}

// Leaves in `pinned` the mappings that are now this operation's to free.
static void unpin_mappings(struct operation *operation) {
    struct device *device = operation->device;
    size_t unused = 0;
    pthread_mutex_lock(&device->lock);
    FOR_EACH (mapping, operation->leaving) table_remove(&device->table, *mapping);
    if (operation->leaving.count > 0) pthread_cond_broadcast(&device->progress);
    FOR_EACH (slot, operation->pinned) {
        struct mapping *mapping = *slot;
        if (mapping->writer == operation) mapping->writer = NULL;
        if (--mapping->pins == 0 && mapping->state == MAPPING_REMOVED)
            operation->pinned.at[unused++] = mapping;
    }
    pthread_mutex_unlock(&device->lock);
    operation->pinned.count = unused;
}

static void release(struct operation *operation) {
    struct device *device = operation->device;
    transfers_end(operation);
    if (operation->pinned.count > 0) unpin_mappings(operation);
    FOR_EACH (mapping, operation->pinned) free_mapping(device, &operation->origin, *mapping);
    struct device_block privates = operation->privates;
    if (privates.address && !pool_release(&device->pool, privates.address, privates.size))
        operation_fail(operation, "free memory");
    operation->privates = (struct device_block){0};
    operation->items.count = operation->pinned.count = operation->leaving.count = 0;
    operation->has_failed = false;
    operation->task_event = NULL;

    pthread_mutex_lock(&device->lock);
    operation->next = device->idle_operations;
    device->idle_operations = operation;
    device->busy_operations--;
    if (operation->shared_stream) operation->shared_stream->users--;
    pthread_mutex_unlock(&device->lock);
}

// The operation is the completion thread's from here on.
static void resume_when_drained(struct operation *operation) {
    if (!operation->is_pending)
        completer_post(&operation->job);
    else if (!gpu_stream_notify(&operation->device->gpu, operation->stream, &operation->job.notice))
        operation_fail(operation, "watch a stream");
}

// Copies back start here, not on the encountering thread, since one to pageable memory blocks.
static bool resume(struct job *job) {
    struct operation *operation = CONTAINER_OF(job, struct operation, job);
    struct device *device = operation->device;
    // The operation's work is done. Waiting for any stream fetches an error that it has caused.
    operation->stream = stream_provide(&device->gpu, &device->streams.completion);
    if (operation->kernel_is_running) conclude_kernel(operation);
    wait_for_stream(operation);
    transfers_start(operation, FROM_DEVICE);
    if (operation->is_pending) {
        resume_when_drained(operation);
        return false;
    }
    void *task_event = operation->task_event;
    release(operation);
    omp_fulfill_event(task_event);
    return true;
}

static bool try_to_defer(struct operation *operation) {
    struct completer *completer = &operation->device->completer;
    bool has_work = operation->is_pending || operation->transfers[FROM_DEVICE].count > 0;
    if (!has_work || operation->has_failed || devices_are_exiting() ||
        !completer_admit(completer, &operation->job))
        return false;
    operation->task_event = heddle_task_hold();
    if (!operation->task_event) {
        completer_dismiss(completer);
        return false;
    }
    operation->job.resume = resume;
    resume_when_drained(operation);
    return true;
}

bool operation_finish(struct operation *operation) {
    if (operation->origin.nowait && try_to_defer(operation)) return true;
    if (operation->kernel_is_running) {
        mapping_copy_back_early(operation);
        transfers_start(operation, FROM_DEVICE);
        conclude_kernel(operation);
    }
    transfers_start(operation, FROM_DEVICE);
    wait_for_stream(operation);
    bool succeeded = !operation->has_failed;
    release(operation);
    return succeeded;
}

void operations_clear_device(struct device *device) {
    for (struct mapping *mapping; (mapping = table_find_any(&device->table, NULL, SIZE_MAX));) {
        table_remove(&device->table, mapping);
        free_mapping(device, &(struct origin){0}, mapping);
    }
    for (struct operation *operation; (operation = device->idle_operations);) {
        device->idle_operations = operation->next;
        destroy_operation(operation);
    }
    streams_discard(&device->gpu, &device->streams);
}
