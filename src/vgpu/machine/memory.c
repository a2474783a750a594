#include "vgpu/machine/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "vgpu/alloc.h"
#include "vgpu/hardware.h"
#include "vgpu/names.h"

enum {
    WIDE_MARGIN = 128 * 1024,
    HEAP_MARGIN = 2048,
    HOST_ALIGNMENT = 4096,
    WIDEST_ACCESS = 16,
    REMEMBERED_FREES = 16384,
};

// The tree holds the live allocations and, for reports, records of the latest freed ones.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static struct allocation *remembered[REMEMBERED_FREES];
static uint64_t next_address = GLOBAL_START;
static _Atomic uint64_t frees; // Written under the lock.

void poison(void *bytes, size_t size) {
    const uint32_t pattern = (uint32_t)POISON;
    size_t words = size / sizeof pattern;
    wmemset(bytes, (wchar_t)pattern, words);
    memcpy((uint32_t *)bytes + words, &pattern, size % sizeof pattern);
}

// Ranges that overlap, with their margins, are equal.
static int compare_ranges(const void *left, const void *right) {
    const struct allocation *a = left;
    const struct allocation *b = right;
    uint64_t margins = a->margin + b->margin;
    if (a->address < b->address) return b->address - a->address < a->size + margins ? 0 : -1;
    return a->address - b->address < b->size + margins ? 0 : 1;
}

static struct allocation *find_near(uint64_t address, uint64_t size) {
    struct allocation key = {.address = address, .size = size};
    struct allocation **found = tfind(&key, &tree, compare_ranges);
    return found ? *found : NULL;
}

// The address has the alignment and no greater one, so that code cannot rely on luck.
static uint64_t take_addresses(uint64_t size, uint64_t alignment, uint64_t margin) {
    uint64_t address = align_up(next_address + margin, 2 * alignment) + alignment;
    if (address + size + margin > GLOBAL_END) return 0;
    next_address = address + size + margin;
    return address;
}

uint64_t memory_reserve(uint64_t size) {
    pthread_mutex_lock(&lock);
    uint64_t address = take_addresses(size, HOST_ALIGNMENT, 0);
    pthread_mutex_unlock(&lock);
    return address;
}

// Adds `size`, which is negative for a refund, to the budget that the use draws on.
static bool charge(struct device_memory *owner, enum use use, uint64_t size) {
    if (use & (USE_PINNED | USE_REGISTERED)) return true;
    uint64_t *used = use == USE_HEAP ? &owner->heap_used : &owner->used;
    uint64_t capacity = use == USE_HEAP ? load_relaxed(&owner->heap_capacity) : owner->capacity;
    if ((int64_t)size > 0 && *used + size > capacity) return false;
    *used += size;
    return true;
}

static bool enter(struct allocation *allocation, uint64_t alignment) {
    pthread_mutex_lock(&lock);
    if (!allocation->address)
        allocation->address = take_addresses(allocation->size, alignment, allocation->margin);
    bool is_entered = allocation->address && !find_near(allocation->address, allocation->size) &&
                      charge(allocation->owner, allocation->use, allocation->size);
    if (is_entered) tsearch(allocation, &tree, compare_ranges);
    pthread_mutex_unlock(&lock);
    return is_entered;
}

void memory_drop(struct allocation *allocation) {
    if (!allocation || sub_acq_rel(&allocation->references, 1) > 1) return;
    free(allocation->storage);
    free(allocation->name);
    free(allocation);
}

struct allocation *memory_allocate(struct device_memory *owner, uint64_t size, uint64_t alignment,
                                   enum use use, const char *name) {
    if (size > owner->capacity) return NULL;
    struct allocation *allocation = NEW(struct allocation);
    *allocation = (struct allocation){.size = size, .use = use, .owner = owner, .references = 1};
    if (name) allocation->name = copy_text(name, strlen(name));
    if (use & USE_HOST_VISIBLE) {
        allocation->bytes = allocation->storage =
            aligned_alloc(HOST_ALIGNMENT, align_up(size, HOST_ALIGNMENT));
        allocation->address = (uintptr_t)allocation->bytes;
    } else {
        allocation->storage = calloc(1, size + WIDEST_ACCESS);
        if (allocation->storage)
            allocation->bytes = allocation->storage + alignment % WIDEST_ACCESS;
        allocation->margin = use == USE_HEAP ? HEAP_MARGIN : WIDE_MARGIN;
    }
    if (!allocation->bytes || !enter(allocation, alignment)) {
        memory_drop(allocation);
        return NULL;
    }
    if (!(use & (USE_VARIABLE | USE_CONSTANT))) poison(allocation->bytes, size);
    return allocation;
}

bool memory_register(struct device_memory *owner, void *bytes, uint64_t size) {
    struct allocation *allocation = NEW(struct allocation);
    *allocation = (struct allocation){.address = (uintptr_t)bytes,
                                      .size = size,
                                      .bytes = bytes,
                                      .use = USE_REGISTERED,
                                      .owner = owner,
                                      .references = 1};
    if (enter(allocation, 1)) return true;
    memory_drop(allocation);
    return false;
}

// Puts a record without the bytes in the tree, in place of the oldest such record.
static void remember(const struct allocation *freed) {
    struct allocation **entry = &remembered[load_relaxed(&frees) % REMEMBERED_FREES];
    if (*entry) tdelete(*entry, &tree, compare_ranges);
    memory_drop(*entry);
    *entry = NEW(struct allocation);
    **entry = (struct allocation){.address = freed->address,
                                  .size = freed->size,
                                  .margin = freed->margin,
                                  .use = freed->use,
                                  .is_freed = true,
                                  .references = 1};
    tsearch(*entry, &tree, compare_ranges);
}

static bool is_live(const struct allocation *allocation) {
    return allocation && !load_relaxed(&allocation->is_freed);
}

bool memory_free(uint64_t address, unsigned uses) {
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find_near(address, 1);
    bool is_valid = is_live(allocation) && allocation->address == address && allocation->use & uses;
    if (is_valid) {
        tdelete(allocation, &tree, compare_ranges);
        charge(allocation->owner, allocation->use, -allocation->size);
        if (!(allocation->use & USE_HOST_VISIBLE)) remember(allocation);
        store_relaxed(&allocation->is_freed, true);
        store_release(&frees, load_relaxed(&frees) + 1); // Publishes is_freed.
    }
    pthread_mutex_unlock(&lock);
    if (is_valid) memory_drop(allocation);
    return is_valid;
}

bool memory_set_aside(struct device_memory *owner, int64_t size) {
    pthread_mutex_lock(&lock);
    bool fits = charge(owner, USE_BUFFER, size);
    pthread_mutex_unlock(&lock);
    return fits;
}

uint64_t memory_generation(void) { return load_acquire(&frees); }

uint64_t memory_available(struct device_memory *owner) {
    pthread_mutex_lock(&lock);
    uint64_t available = owner->capacity - owner->used;
    pthread_mutex_unlock(&lock);
    return available;
}

static bool holds(const struct allocation *allocation, uint64_t address, uint64_t size) {
    uint64_t offset = address - allocation->address;
    return offset < allocation->size && size <= allocation->size - offset;
}

struct allocation *memory_find(uint64_t address, uint64_t size) {
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find_near(address, 1);
    if (is_live(allocation) && holds(allocation, address, size))
        add_relaxed(&allocation->references, 1);
    else
        allocation = NULL;
    pthread_mutex_unlock(&lock);
    return allocation;
}

static void describe_near(const struct allocation *near, uint64_t address, uint64_t size,
                          char *text, size_t capacity) {
    char what[256];
    const char *kind = near->use == USE_HEAP                       ? "block from malloc"
                       : near->use & (USE_VARIABLE | USE_CONSTANT) ? "variable"
                       : near->use & USE_HOST_VISIBLE              ? "host buffer"
                                                                   : "device buffer";
    if (near->name)
        snprintf(what, sizeof what, "'%.200s' (%lu bytes)", READABLE(near->name), near->size);
    else
        snprintf(what, sizeof what, "a %s of %lu bytes", kind, near->size);
    uint64_t offset = address - near->address;
    if (!is_live(near))
        snprintf(text, capacity, "use after free of %s", what);
    else if (holds(near, address, size))
        snprintf(text, capacity, "offset %lu of %s", offset, what);
    else
        snprintf(text, capacity, "out of bounds, at offset %ld of %s", (int64_t)offset, what);
}

void memory_describe(uint64_t address, uint64_t size, char *text, size_t capacity) {
    const uint64_t nearby = 1 << 24;
    const char *verdict = "a host pointer that is not mapped to the device";
    pthread_mutex_lock(&lock);
    const struct allocation *near = find_near(address, 1);
    if (address < 1 << 16)
        verdict = "a null pointer";
    else if (address - (POISON - nearby) < 2 * nearby)
        verdict = "an uninitialized pointer";
    else if (is_device_address(address))
        verdict = "out of bounds of every device allocation";
    else if (address >> 48)
        verdict = "a wild pointer";
    if (near)
        describe_near(near, address, size, text, capacity);
    else
        snprintf(text, capacity, "%s", verdict);
    pthread_mutex_unlock(&lock);
}
