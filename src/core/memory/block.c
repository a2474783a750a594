#include "core/memory/block.h"

#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "core/device/device.h"
#include "core/memory/address_set.h"
#include "os/memory.h"
#include "topo/numa.h"

// How the storage under a block was obtained.
enum storage_kind { FROM_HEAP, FROM_PAGES, FROM_DRIVER_PINNED, FROM_DRIVER_MANAGED, FROM_DEVICE };

// Stands just before its block, or in `device_blocks` where the host cannot write there.
struct header {
    char *storage;
    size_t storage_size;
    size_t size;
    struct allocator *allocator;
    enum storage_kind kind;
    int device;
    bool counted; // Against the allocator's pool. Otherwise the block may outlive its allocator.
};

enum { MIN_ALIGNMENT = _Alignof(max_align_t) };

static struct address_set device_blocks;

static enum driver_memory driver_kind(enum storage_kind kind) {
    if (kind == FROM_DEVICE) return MEMORY_DEVICE;
    return kind == FROM_DRIVER_PINNED ? MEMORY_PINNED : MEMORY_MANAGED;
}

static bool is_partitioned(const struct allocator *allocator, size_t size) {
    return allocator->partition != omp_atv_environment && size >= os_page_size() &&
           numa_node_count() > 1;
}

static char *map_pages(const struct allocator *allocator, size_t size) {
    void *pages = os_pages_map(size);
    if (!pages) return NULL;
    if (is_partitioned(allocator, size))
        numa_partition(pages, size, (enum numa_partition)(allocator->partition - omp_atv_nearest));
    const char *refusal =
        allocator->space.source == SOURCE_PINNED ? os_pages_pin(pages, size) : NULL;
    if (!refusal) return pages;
    WARN_ONCE("cannot pin %zu bytes for an allocator: %s", size, refusal);
    os_pages_unmap(pages, size);
    return NULL;
}

// Fills in where the storage is and how it was obtained.
static bool storage_obtain(struct header *header, bool zeroed) {
    const struct allocator *allocator = header->allocator;
    enum memory_source source = allocator->space.source;
    size_t size = header->storage_size;
    header->device = PROVIDER_HOST;
    if (source != SOURCE_HOST) {
        header->device = device_resolve(allocator->space.device, "an allocator");
        if (header->device < 0 && source != SOURCE_DEVICE)
            header->device = device_count() > 0 ? 0 : PROVIDER_HOST;
        if (header->device >= 0 && source != SOURCE_DEVICE && !device_provider()->pin)
            header->device = PROVIDER_HOST;
    }
    if (header->device == NO_DEVICE) return false;
    if (header->device != PROVIDER_HOST) {
        header->kind = source == SOURCE_DEVICE   ? FROM_DEVICE
                       : source == SOURCE_PINNED ? FROM_DRIVER_PINNED
                                                 : FROM_DRIVER_MANAGED;
        header->storage =
            device_provider()->allocate(header->device, driver_kind(header->kind), size, NULL);
        if (header->storage && zeroed)
            device_fill(header->kind == FROM_DEVICE ? header->device : PROVIDER_HOST,
                        header->storage, 0, size, false, NULL);
        return header->storage != NULL;
    }
    if (source == SOURCE_PINNED || is_partitioned(allocator, header->size)) {
        header->kind = FROM_PAGES;
        header->storage = map_pages(allocator, size);
        if (header->storage || !allocator->lenient) return header->storage != NULL;
    }
    header->kind = FROM_HEAP;
    header->storage = zeroed ? calloc(1, size) : malloc(size);
    return header->storage != NULL;
}

static void storage_release(const struct header *header) {
    if (header->kind == FROM_HEAP)
        free(header->storage);
    else if (header->kind == FROM_PAGES)
        os_pages_unmap(header->storage, header->storage_size);
    else
        device_provider()->release(header->device, driver_kind(header->kind), header->storage,
                                   NULL);
}

// Puts the header where header_of finds it.
static bool header_store(char *block, const struct header *header) {
    if (header->kind != FROM_DEVICE) {
        ((struct header *)block)[-1] = *header;
        return true;
    }
    struct header *copy = malloc(sizeof *copy);
    if (copy) *copy = *header;
    if (copy && address_set_add(&device_blocks, block, copy)) return true;
    free(copy);
    return false;
}

static struct header header_of(void *block, bool remove) {
    struct header *apart = address_set_find(&device_blocks, block, remove);
    struct header header = apart ? *apart : ((struct header *)block)[-1];
    if (remove) free(apart);
    return header;
}

// A pool pays for a block's bookkeeping too, as with both peers; this is the lower of their prices.
static size_t pool_cost(size_t size) { return size + 3 * sizeof(void *); }

// `credit` bytes of the pool are about to be given back.
static bool pool_take(struct allocator *allocator, size_t size, size_t credit) {
    size_t used = load_relaxed(&allocator->pool_used);
    do
        if (size > allocator->pool_size || used - credit > allocator->pool_size - size)
            return false;
    while (!cas_relaxed(&allocator->pool_used, &used, used + size));
    return true;
}

static void pool_give_back(const struct header *header) {
    if (header->counted) sub_relaxed(&header->allocator->pool_used, pool_cost(header->size));
}

struct request {
    size_t alignment, size;
    bool zeroed;
    const struct header *replaced; // The block that is being resized, if any.
};

static void *allocate_from(struct allocator *allocator, const struct request *request) {
    struct header header = {.size = request->size, .allocator = allocator};
    size_t alignment = max_u64(request->alignment, MIN_ALIGNMENT);
    size_t overhead = align_up(sizeof header, MIN_ALIGNMENT) + alignment - MIN_ALIGNMENT;
    if (__builtin_add_overflow(request->size, overhead, &header.storage_size) ||
        header.storage_size > PTRDIFF_MAX)
        return NULL;
    if (allocator->pool_size) {
        const struct header *old = request->replaced;
        size_t credit =
            old && old->counted && old->allocator == allocator ? pool_cost(old->size) : 0;
        if (!pool_take(allocator, pool_cost(request->size), credit)) return NULL;
        header.counted = true;
    }
    if (storage_obtain(&header, request->zeroed)) {
        uintptr_t start = (uintptr_t)header.storage;
        char *block = header.storage + (align_up(start + sizeof header, alignment) - start);
        if (header_store(block, &header)) return block;
        storage_release(&header);
    }
    pool_give_back(&header);
    return NULL;
}

// Follows the chain of fall-backs, keeping every alignment met on the way.
static void *allocate(struct allocator *allocator, struct request request) {
    if (request.size == 0) return NULL;
    if (request.alignment & (request.alignment - 1)) {
        warn_user("cannot allocate with an alignment of %zu, which is not a power of two",
                  request.alignment);
        return NULL;
    }
    for (;;) {
        request.alignment = max_u64(request.alignment, allocator->alignment);
        void *block = allocate_from(allocator, &request);
        if (block || allocator->fallback == omp_atv_null_fb) return block;
        if (allocator->fallback == omp_atv_abort_fb)
            fatal("an allocator whose fall-back is abort_fb cannot supply %zu bytes", request.size);
        bool named = allocator->fallback == omp_atv_allocator_fb;
        allocator = allocator_find(named ? allocator->fallback_allocator : omp_default_mem_alloc);
    }
}

void *block_allocate(omp_allocator_handle_t allocator, size_t alignment, size_t size) {
    return allocate(allocator_find(allocator), (struct request){alignment, size, false, NULL});
}

void *block_allocate_zeroed(omp_allocator_handle_t allocator, size_t alignment, size_t count,
                            size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
    return allocate(allocator_find(allocator), (struct request){alignment, total, true, NULL});
}

static struct copy_side side_of(void *block, const struct header *header) {
    return (struct copy_side){
        .address = block, .device = header->kind == FROM_DEVICE ? header->device : PROVIDER_HOST};
}

void *block_resize(void *block, omp_allocator_handle_t allocator, size_t size) {
    if (!block) return block_allocate(allocator, 1, size);
    void *resized = NULL;
    if (size > 0) {
        struct header old = header_of(block, false);
        resized = allocate(allocator ? allocator_find(allocator) : old.allocator,
                           (struct request){1, size, false, &old});
        if (!resized) return NULL;
        struct header new = header_of(resized, false);
        struct device_copy copy = {.to = side_of(resized, &new),
                                   .from = side_of(block, &old),
                                   .element_size = min_u64(size, old.size)};
        if (!device_copy(&copy, NULL)) {
            block_free(resized);
            return NULL;
        }
    }
    block_free(block);
    return resized;
}

void block_free(void *block) {
    if (!block) return;
    struct header header = header_of(block, true);
    pool_give_back(&header);
    storage_release(&header);
}
