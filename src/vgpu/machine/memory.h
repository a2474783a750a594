// The allocations that kernels may touch, of all devices. Every function is thread-safe.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

// What an allocation is for; sets of these say which a call accepts.
enum use {
    USE_BUFFER = 1 << 0,   // Allocated by the host.
    USE_VARIABLE = 1 << 1, // A module's .global variable.
    USE_CONSTANT = 1 << 2, // A module's .const variable.
    USE_HEAP = 1 << 3,     // From malloc in a kernel.
    USE_PINNED = 1 << 4,   // These three are host memory, at the same address on every device.
    USE_MANAGED = 1 << 5,
    USE_REGISTERED = 1 << 6, // The program owns the bytes.
    USE_HOST_VISIBLE = USE_PINNED | USE_MANAGED | USE_REGISTERED,
};

// One device's budget. The counts are written under the lock of memory.c.
struct device_memory {
    int ordinal;
    uint64_t capacity, used;
    _Atomic uint64_t heap_capacity;
    uint64_t heap_used;
};

// Constant but for `is_freed` and the references.
struct allocation {
    uint64_t address, size;
    uint64_t margin;        // Addresses this near on either side belong to no other allocation.
    unsigned char *bytes;   // As aligned as the address is.
    unsigned char *storage; // What to free, if anything.
    enum use use;
    struct device_memory *owner;
    char *name; // Of a variable, or NULL.
    _Atomic bool is_freed;
    _Atomic unsigned references; // The bytes live until the last is dropped.
};

static inline bool memory_is_visible(const struct allocation *allocation,
                                     const struct device_memory *device) {
    return allocation->use & USE_HOST_VISIBLE || allocation->owner == device;
}

// Variables are zeroed and other memory is poisoned. Device addresses are never used twice.
// Returns NULL when there is no room. The result may be used until it is freed.
struct allocation *memory_allocate(struct device_memory *owner, uint64_t size, uint64_t alignment,
                                   enum use use, const char *name);

// Fails if the range overlaps an allocation.
bool memory_register(struct device_memory *owner, void *bytes, uint64_t size);

// Fails unless a live allocation with one of the `uses` starts at `address`.
bool memory_free(uint64_t address, unsigned uses);

// A range of device addresses that no allocation will have.
uint64_t memory_reserve(uint64_t size);

// Takes room from the budget without an allocation, or gives it back if `size` is negative.
bool memory_set_aside(struct device_memory *owner, int64_t size);

// The live allocation that holds the whole range, with a reference for the caller; or NULL.
struct allocation *memory_find(uint64_t address, uint64_t size);
void memory_drop(struct allocation *allocation);

// Changes whenever something is freed.
uint64_t memory_generation(void);

uint64_t memory_available(struct device_memory *owner);

// Says where a global address lies, as in "use after free of a device buffer of 400 bytes".
void memory_describe(uint64_t address, uint64_t size, char *text, size_t capacity);

// `bytes` is aligned to 4.
void poison(void *bytes, size_t size);
