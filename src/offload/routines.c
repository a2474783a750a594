#include "offload/routines.h"

#include "base/message.h"
#include "offload/interop.h"
#include "offload/transfer.h"

static const char *device_uid(int number) { return device_at(number)->gpu.uid; }

// Under unified_shared_memory, the host may use what omp_target_alloc returns.
static enum driver_memory kind_on(const struct device *device, enum driver_memory kind) {
    return kind == MEMORY_DEVICE && device->unified_memory ? MEMORY_MANAGED : kind;
}

// Only device memory is pooled. `allocations` remembers a block's size, gives only such a block a
// device address, and catches a wrong pointer.
static void *allocate(int number, enum driver_memory kind, size_t size, const void *caller) {
    struct device *device = device_ready(number);
    struct origin origin = {.caller = caller};
    char *block = NULL;
    kind = kind_on(device, kind);
    if (kind == MEMORY_DEVICE)
        block = device_allocate(
            device, &(struct event){
                        .kind = EVENT_ALLOCATE, .device = number, .origin = &origin, .size = size});
    else if (!gpu_allocate(&device->gpu, kind, size, &block))
        return NULL;
    if (!block) return NULL;
    pthread_mutex_lock(&device->lock);
    table_add(&device->allocations, (struct mapping){.host = block,
                                                     .device = kind == MEMORY_DEVICE ? block : NULL,
                                                     .size = size});
    pthread_mutex_unlock(&device->lock);
    add_relaxed(&device->leases, 1);
    return block;
}

static void release(int number, enum driver_memory kind, void *address, const void *caller) {
    if (number >= devices_count()) return; // In the child of a fork.
    struct device *device = device_at(number);
    pthread_mutex_lock(&device->lock);
    struct mapping *record = table_find(&device->allocations, address, 1);
    size_t size = record && record->host == address ? record->size : 0;
    if (size > 0 && kind == MEMORY_DEVICE && !record->device) kind = MEMORY_MANAGED;
    if (size > 0) table_discard(&device->allocations, record);
    pthread_mutex_unlock(&device->lock);
    if (size == 0) {
        warn_user("%p is not freed: it is not an allocation on device %d", address, number);
        return;
    }
    struct origin origin = {.caller = caller};
    if (kind == MEMORY_DEVICE)
        device_release(device, &(struct event){.kind = EVENT_RELEASE,
                                               .device = number,
                                               .origin = &origin,
                                               .to = address,
                                               .size = size});
    else if (!gpu_release(&device->gpu, kind, address))
        warn_user("cannot free %p on device %d: %s", address, number, gpu_error());
    sub_relaxed(&device->leases, 1);
}

// Where one plane of a rectangle starts. A plane is its last two dimensions.
static struct gpu_place locate_plane(const struct device_copy *copy, const struct copy_side *side,
                                     size_t plane) {
    struct gpu_place place = {.address = side->address};
    if (side->device != PROVIDER_HOST) place.gpu = &device_ready(side->device)->gpu;
    size_t stride = copy->element_size;
    for (unsigned i = copy->rank; i-- > 0; stride *= side->dimensions[i]) {
        place.address += side->offsets[i] * stride;
        if (i + 2 == copy->rank) place.pitch = stride;
        if (i + 2 >= copy->rank) continue;
        place.address += plane % copy->volume[i] * stride;
        plane /= copy->volume[i];
    }
    return place;
}

static void copy_plane(struct operation *operation, const struct device_copy *copy, size_t plane) {
    struct gpu_place to = locate_plane(copy, &copy->to, plane);
    struct gpu_place from = locate_plane(copy, &copy->from, plane);
    size_t size = copy->element_size * (copy->rank >= 1 ? copy->volume[copy->rank - 1] : 1);
    size_t rows = copy->rank >= 2 ? copy->volume[copy->rank - 2] : 1;
    if (to.gpu && from.gpu) {
        struct event event = {.to = to.address,
                              .from = from.address,
                              .to_device = copy->to.device,
                              .from_device = copy->from.device};
        transfer_copy(operation, event, to, from, size, rows);
        return;
    }
    struct gpu_place host = to.gpu ? from : to, device = to.gpu ? to : from;
    VECTOR_PUSH(operation->transfers[to.gpu ? TO_DEVICE : FROM_DEVICE],
                (struct transfer){.host = host.address,
                                  .device = device.address,
                                  .size = size,
                                  .rows = rows,
                                  .host_pitch = host.pitch,
                                  .device_pitch = device.pitch});
}

static bool copy_memory(const struct device_copy *copy, const void *caller) {
    int number = copy->to.device != PROVIDER_HOST ? copy->to.device : copy->from.device;
    struct operation *operation = operation_begin(
        device_ready(number), &(struct origin){.nowait = copy->nowait, .caller = caller});
    size_t planes = 1;
    for (unsigned i = 0; i + 2 < copy->rank; i++) planes *= copy->volume[i];
    for (size_t plane = 0; plane < planes; plane++) copy_plane(operation, copy, plane);
    operation_send(operation);
    return operation_finish(operation);
}

static bool fill(int number, void *address, int byte, size_t size, bool nowait,
                 const void *caller) {
    struct device *device = device_ready(number);
    struct origin origin = {.nowait = nowait, .caller = caller};
    struct operation *operation = operation_begin(device, &origin);
    struct event event = {
        .kind = EVENT_FILL, .device = number, .origin = &origin, .to = address, .size = size};
    event_begin(&event);
    if (!gpu_fill(&device->gpu, operation->stream, address, byte, size))
        operation_fail(operation, "fill memory");
    operation->is_pending = true;
    bool filled = operation_finish(operation);
    event_end(&event);
    return filled;
}

static void *mapped_address(int number, const void *host) {
    struct device *device = device_ready(number);
    pthread_mutex_lock(&device->lock);
    const struct mapping *mapping = table_find(&device->table, host, 1);
    const void *address = mapping                  ? mapping_translate(mapping, host)
                          : device->unified_memory ? host
                                                   : NULL;
    pthread_mutex_unlock(&device->lock);
    return (void *)address;
}

static bool is_accessible(int number, const void *host, size_t size) {
    const struct gpu *gpu = &device_ready(number)->gpu;
    return gpu_can_reach(gpu, host) &&
           gpu_can_reach(gpu, (const char *)host + max_u64(size, 1) - 1);
}

static void announce_association(enum event_kind kind, int number, const struct mapping *mapping,
                                 const void *caller) {
    event_instant(&(struct event){.kind = kind,
                                  .device = number,
                                  .origin = &(struct origin){.caller = caller},
                                  .to = mapping->device,
                                  .from = mapping->host,
                                  .size = mapping->size});
}

// Making the same association again has no effect.
static bool associate(int number, const void *host, void *address, size_t size,
                      const void *caller) {
    struct device *device = device_ready(number);
    struct mapping fields = {.host = (char *)host,
                             .base = (char *)host,
                             .device = address,
                             .size = size,
                             .kind = MAPPING_ASSOCIATED};
    pthread_mutex_lock(&device->lock);
    const struct mapping *known = table_find_any(&device->table, host, size);
    bool associated = !known || (known->kind == MAPPING_ASSOCIATED && known->host == host &&
                                 known->device == address);
    if (!known) table_add(&device->table, fields);
    pthread_mutex_unlock(&device->lock);
    if (!known) announce_association(EVENT_ASSOCIATE, number, &fields, caller);
    return associated;
}

static bool disassociate(int number, const void *host, const void *caller) {
    struct device *device = device_ready(number);
    pthread_mutex_lock(&device->lock);
    struct mapping *mapping = table_find(&device->table, host, 1);
    bool removable = mapping && mapping->kind == MAPPING_ASSOCIATED && mapping->host == host &&
                     mapping->references[REFERENCE_HOLD] == 0;
    if (removable) {
        announce_association(EVENT_DISASSOCIATE, number, mapping, caller);
        table_discard(&device->table, mapping);
    }
    pthread_mutex_unlock(&device->lock);
    return removable;
}

// Memory is pinned for all devices, through the first.
static bool pin(void *host, size_t size) {
    if (devices_count() == 0 || !gpu_pin(&device_ready(0)->gpu, host, size)) return false;
    add_relaxed(&device_at(0)->leases, 1);
    return true;
}

static bool unpin(void *host) {
    if (devices_count() == 0 || !gpu_unpin(&device_ready(0)->gpu, host)) return false;
    sub_relaxed(&device_at(0)->leases, 1);
    return true;
}

static bool pause_device(int number, bool hard) { return device_pause(device_at(number), hard); }

const struct offload_provider routines = {
    .device_count = devices_count,
    .device_uid = device_uid,
    .allocate = allocate,
    .release = release,
    .copy = copy_memory,
    .fill = fill,
    .mapped_address = mapped_address,
    .is_accessible = is_accessible,
    .associate = associate,
    .disassociate = disassociate,
    .pin = pin,
    .unpin = unpin,
    .interop_create = interop_create,
    .interop_wait = interop_wait,
    .interop_destroy = interop_destroy,
    .pause = pause_device,
};

__attribute__((constructor)) static void attach_to_core(void) { heddle_offload_attach(&routines); }
