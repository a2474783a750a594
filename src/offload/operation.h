// One construct's or routine's work on a device, from its first copy to its last.
//
// An operation plans its copies in a pass over the table, under the device's lock, and makes them
// afterwards, in a stream. Its record is reused with its arrays, so a construct allocates
// nothing but new mappings. One thread at a time works on it: the encountering
// thread, and then for `nowait` the device's completion thread.
#pragma once

#include "offload/device.h"
#include "offload/events.h"
#include "offload/items.h"

enum direction { TO_DEVICE, FROM_DEVICE };

struct transfer {
    char *host, *device;
    size_t size; // Of one row.
    size_t rows, host_pitch, device_pitch;
    const char *name;
    const struct mapping *mapping; // May be NULL.
    // The attached pointers that it covers, in the operation's `attachments`. If there are any, it
    // goes through `staging`, so that each side keeps its own value of them.
    size_t first_attachment, attachment_count;
    char *staging;
};

// Another operation, which has given values to a mapping that this one uses.
struct source {
    struct operation *operation;
    uint64_t pass;
};

struct device_block {
    char *address;
    size_t size;
};

struct operation {
    // These last as long as the record.
    struct device *device;
    gpu_stream own_stream; // Made at the record's first use without `nowait`.
    gpu_marker sent;       // Follows the copies to the device, if `is_writer`.
    gpu_marker timing[2];  // Around the kernel, while events are wanted.
    struct device_block launch_environment;
    uint64_t sent_pass;     // The last pass for which `sent` was recorded; under the device's lock.
    struct operation *next; // While idle; under the device's lock.

    struct origin origin;
    gpu_stream stream;
    struct shared_stream *shared_stream; // With `nowait`.
    uint64_t pass;                       // Its latest.
    bool is_writer;                      // Of some mapping.
    bool is_pending;                     // The stream may still be at work.
    bool has_failed;                     // Only a routine goes on after a failure.
    item_list items;
    VECTOR(struct mapping *) pinned;
    VECTOR(struct mapping *) leaving;
    VECTOR(struct source) sources;
    VECTOR(struct transfer) transfers[2];
    size_t transfers_started[2];
    VECTOR(struct attachment) attachments;

    // For a kernel.
    bool kernel_is_running;
    struct event kernel_event;
    struct device_block privates;
    VECTOR(char) private_values;
    VECTOR(void *) arguments, parameters;

    struct job job;
    void *task_event;
};

struct operation *operation_begin(struct device *device, const struct origin *origin);

// Starts the planned copies to the device, behind those of other operations that they depend on.
void operation_send(struct operation *operation);

// Does all that is left: waits for a kernel, unmaps its items, copies back and lets go. With
// `nowait` it may hand that to the completion thread and hold the current task meanwhile.
bool operation_finish(struct operation *operation);

// Reports that the back end could not do `action`, which ends the program for a construct.
void operation_fail(struct operation *operation, const char *action) __attribute__((cold));

// Device memory, with its events. Allocation fails as the pool's does.
char *device_allocate(struct device *device, const struct event *event);
void device_release(struct device *device, const struct event *event);

// Drops every mapping and every idle record of a device that is not in use.
void operations_clear_device(struct device *device);
