#include "offload/transfer.h"

#include <stdlib.h>
#include <string.h>

// The members of a structure, and the elements that a mapper maps, come one by one. Where they
// touch the mapping's last copy they join it.
void transfer_plan(struct operation *operation, enum direction direction, struct mapping *mapping,
                   char *host, size_t size, const char *name) {
    uintptr_t begin = max_u64((uintptr_t)host, (uintptr_t)mapping->host);
    uintptr_t end = min_u64((uintptr_t)host + size, (uintptr_t)mapping->host + mapping->size);
    if (begin >= end) return;
    size_t *last = &mapping->visit.last_transfer[direction];
    if (*last > 0) {
        struct transfer *transfer = &operation->transfers[direction].at[*last - 1];
        uintptr_t first = (uintptr_t)transfer->host;
        if (begin >= first && begin <= first + transfer->size) {
            transfer->size = max_u64(transfer->size, end - first);
            return;
        }
    }
    VECTOR_PUSH(operation->transfers[direction],
                (struct transfer){.host = (char *)begin,
                                  .device = mapping_translate(mapping, (char *)begin),
                                  .size = end - begin,
                                  .rows = 1,
                                  .name = name,
                                  .mapping = mapping});
    *last = operation->transfers[direction].count;
}

// The offsets are noted from the start of the copy. A pointer that it covers in part is not noted.
static void note_attachments(struct operation *operation, struct transfer *transfer) {
    const struct mapping *mapping = transfer->mapping;
    size_t start = (size_t)(transfer->host - mapping->host);
    transfer->first_attachment = operation->attachments.count;
    for (size_t i = mapping_first_attachment(mapping, start); i < mapping->attachments.count; i++) {
        struct attachment attachment = mapping->attachments.at[i];
        if (attachment.offset + sizeof(void *) > start + transfer->size) break;
        if (attachment.offset < start) continue;
        attachment.offset -= start;
        VECTOR_PUSH(operation->attachments, attachment);
    }
    transfer->attachment_count = operation->attachments.count - transfer->first_attachment;
}

void transfers_note_attachments(struct operation *operation) {
    for (enum direction direction = TO_DEVICE; direction <= FROM_DEVICE; direction++) {
        size_t count = operation->transfers[direction].count;
        for (size_t i = operation->transfers_started[direction]; i < count; i++) {
            struct transfer *transfer = &operation->transfers[direction].at[i];
            if (transfer->mapping) note_attachments(operation, transfer);
        }
    }
}

void transfer_copy(struct operation *operation, struct event event, struct gpu_place to,
                   struct gpu_place from, size_t size, size_t rows) {
    const struct gpu *gpu = &operation->device->gpu;
    event.kind = EVENT_COPY;
    event.device = operation->device->number;
    event.origin = &operation->origin;
    event.size = size * rows;
    event_begin(&event);
    if (!gpu_copy(gpu, operation->stream, to, from, size, rows) ||
        (events_wanted && !gpu_stream_wait(gpu, operation->stream)))
        operation_fail(operation, "copy");
    operation->is_pending = true;
    event_end(&event);
}

static void stage(const struct operation *operation, enum direction direction,
                  struct transfer *transfer) {
    transfer->staging = reallocate(NULL, transfer->size, 1, "a copy with attached pointers");
    if (direction == FROM_DEVICE) return;
    memcpy(transfer->staging, transfer->host, transfer->size);
    const struct attachment *attachments = &operation->attachments.at[transfer->first_attachment];
    for (size_t i = 0; i < transfer->attachment_count; i++)
        memcpy(transfer->staging + attachments[i].offset, &attachments[i].value, sizeof(void *));
}

// The host's pointers are not written at all, so other threads may go on reading them.
static void unstage(const struct operation *operation, const struct transfer *transfer) {
    const struct attachment *attachments = &operation->attachments.at[transfer->first_attachment];
    size_t done = 0;
    for (size_t i = 0; i <= transfer->attachment_count; i++) {
        size_t next = i < transfer->attachment_count ? attachments[i].offset : transfer->size;
        if (next > done) memcpy(transfer->host + done, transfer->staging + done, next - done);
        done = next + sizeof(void *);
    }
}

static void start(struct operation *operation, enum direction direction,
                  struct transfer *transfer) {
    struct device *device = operation->device;
    if (transfer->attachment_count > 0) stage(operation, direction, transfer);
    struct gpu_place host = {NULL, transfer->staging ?: transfer->host, transfer->host_pitch};
    struct gpu_place there = {&device->gpu, transfer->device, transfer->device_pitch};
    bool inbound = direction == TO_DEVICE;
    struct event event = {.name = transfer->name,
                          .to = inbound ? transfer->device : transfer->host,
                          .from = inbound ? transfer->host : transfer->device,
                          .to_device = inbound ? device->number : EVENT_HOST,
                          .from_device = inbound ? EVENT_HOST : device->number};
    transfer_copy(operation, event, inbound ? there : host, inbound ? host : there, transfer->size,
                  transfer->rows);
}

void transfers_start(struct operation *operation, enum direction direction) {
    size_t *started = &operation->transfers_started[direction];
    while (*started < operation->transfers[direction].count)
        start(operation, direction, &operation->transfers[direction].at[(*started)++]);
}

void transfers_end(struct operation *operation) {
    for (enum direction direction = TO_DEVICE; direction <= FROM_DEVICE; direction++) {
        FOR_EACH (transfer, operation->transfers[direction]) {
            if (!transfer->staging) continue;
            if (direction == FROM_DEVICE) unstage(operation, transfer);
            free(transfer->staging);
        }
        operation->transfers[direction].count = operation->transfers_started[direction] = 0;
    }
    operation->attachments.count = 0;
}
