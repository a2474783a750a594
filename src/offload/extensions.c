// LLVM's routines beyond the standard, for programs that declare them themselves.
#include <stdlib.h>

#include "base/message.h"
#include "offload/device.h"
#include "offload/routines.h"

static bool is_device(int number) { return number >= 0 && number < devices_count(); }
static bool is_host(int number) { return number == -1 || number == devices_count(); }

static void *allocate(enum driver_memory kind, size_t size, int number, const void *caller) {
    if (size == 0) return NULL;
    if (is_device(number)) return routines.allocate(number, kind, size, caller);
    return is_host(number) ? malloc(size) : NULL;
}

static void release(enum driver_memory kind, void *address, int number, const void *caller) {
    if (address && is_device(number)) routines.release(number, kind, address, caller);
    if (is_host(number)) free(address);
}

#define MEMORY_ENTRIES(name, kind)                                                                 \
    EXPORTED void *llvm_omp_target_alloc_##name(size_t size, int device) {                         \
        return allocate(kind, size, device, CALLER);                                               \
    }                                                                                              \
    EXPORTED void llvm_omp_target_free_##name(void *address, int device) {                         \
        release(kind, address, device, CALLER);                                                    \
    }

MEMORY_ENTRIES(device, MEMORY_DEVICE)
MEMORY_ENTRIES(host, MEMORY_PINNED)
MEMORY_ENTRIES(shared, MEMORY_MANAGED)

EXPORTED void *llvm_omp_target_lock_mem(void *host, size_t size, int device) {
    return size > 0 && is_device(device) && routines.pin(host, size) ? host : NULL;
}

EXPORTED void llvm_omp_target_unlock_mem(void *host, int device) {
    if (is_device(device) && !routines.unpin(host))
        warn_user("cannot unlock the memory at %p: %s", host, gpu_error());
}

// A region that runs on the host has no dynamic shared memory.
EXPORTED void *llvm_omp_target_dynamic_shared_alloc(void) { return NULL; }
EXPORTED void *llvm_omp_get_dynamic_shared(void) { return NULL; }

static void print_mapping(struct mapping *mapping, void *data) {
    const struct device *device = data;
    unsigned long long plain = mapping->references[REFERENCE_PLAIN];
    unsigned long long held = mapping->references[REFERENCE_HOLD];
    struct phrase storage = describe_storage(NULL, mapping->host, mapping->size);
    if (mapping->kind == MAPPING_COUNTED)
        inform("device %d: %s are at %p, references %llu, ompx_hold %llu", device->number,
               storage.text, (void *)mapping->device, plain, held);
    else
        inform("device %d: %s are at %p, %s", device->number, storage.text, (void *)mapping->device,
               mapping->kind == MAPPING_VARIABLE ? "declare target" : "associated");
}

EXPORTED void ompx_dump_mapping_tables(void) {
    for (int number = 0; number < devices_count(); number++) {
        struct device *device = device_at(number);
        pthread_mutex_lock(&device->lock);
        table_for_each(&device->table, print_mapping, device);
        pthread_mutex_unlock(&device->lock);
    }
}
