// Memory allocators, and the team's dynamic shared memory.
//
// The allocators of the team and of the low-latency space take from the data-sharing stack's slots
// while those have room. All else comes from the device's heap.
#include "team.h"

#include <omp.h>

// What omp_init_allocator makes; its handle is its address. Constant, but for `used`.
struct allocator {
    size_t alignment, pool_size;
    size_t used; // Any thread adds to it.
    omp_uintptr_t fallback;
    omp_allocator_handle_t fallback_allocator;
    bool prefers_shared;
};

// Lies just below each block.
struct header {
    void *start;
    size_t size, total_size;
    struct allocator *pool; // The allocator whose `used` counts the block, or NULL.
};

static struct allocator *custom(omp_allocator_handle_t handle) {
    return handle > ompx_gnu_managed_mem_alloc ? (struct allocator *)handle : NULL;
}

static struct header *header_of(void *block) { return (struct header *)block - 1; }

static bool set_trait(struct allocator *allocator, omp_alloctrait_t trait) {
    if (trait.value == omp_atv_default) return true;
    switch (trait.key) {
    case omp_atk_alignment:
        allocator->alignment = trait.value;
        return __builtin_popcountl(trait.value) == 1;
    case omp_atk_pool_size: allocator->pool_size = trait.value; return true;
    case omp_atk_fallback: allocator->fallback = trait.value; return true;
    case omp_atk_fb_data: allocator->fallback_allocator = trait.value; return true;
    case omp_atk_access:
        allocator->prefers_shared &= trait.value != omp_atv_all && trait.value != omp_atv_device;
        return true;
    default: return trait.key >= omp_atk_sync_hint && trait.key <= omp_atk_part_size;
    }
}

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t space, int count,
                                          const omp_alloctrait_t traits[]) {
    struct allocator wanted = {
        .alignment = 1,
        .pool_size = SIZE_MAX,
        .fallback = omp_atv_default_mem_fb,
        .prefers_shared = space == omp_low_lat_mem_space || space == omp_cgroup_mem_space,
    };
    for (int i = 0; i < count; i++)
        if (!set_trait(&wanted, traits[i])) return omp_null_allocator;
    if (wanted.fallback == omp_atv_allocator_fb && !wanted.fallback_allocator)
        return omp_null_allocator;
    struct allocator *allocator = malloc(sizeof *allocator);
    if (allocator) *allocator = wanted;
    return (omp_allocator_handle_t)allocator;
}

void omp_destroy_allocator(omp_allocator_handle_t handle) {
    if (custom(handle)) free(custom(handle));
}

void omp_set_default_allocator(omp_allocator_handle_t handle) { SET_CONTROL(allocator, handle); }

omp_allocator_handle_t omp_get_default_allocator(void) {
    return MAX(CONTROL(allocator), omp_default_mem_alloc);
}

static void *allocate_block(size_t size, size_t alignment, bool prefers_shared) {
    size_t total;
    if (__builtin_add_overflow(size, sizeof(struct header) + alignment - MALLOC_ALIGNMENT, &total))
        return NULL;
    char *start = prefers_shared ? take_shared(total) : NULL;
    if (!start) start = malloc(total);
    if (!start) return NULL;
    void *block = __builtin_align_up(start + sizeof(struct header), alignment);
    *header_of(block) = (struct header){start, size, total, NULL};
    return block;
}

// The count guards no other memory, so it needs no fence.
static void *allocate_from_pool(struct allocator *pool, size_t size, size_t alignment) {
    size_t used = load_relaxed(&pool->used);
    do {
        if (size > pool->pool_size - used) return NULL;
    } while (!cas_relaxed(&pool->used, &used, used + size));
    void *block = allocate_block(size, alignment, pool->prefers_shared);
    if (block)
        header_of(block)->pool = pool;
    else
        add_relaxed(&pool->used, -size);
    return block;
}

NOINLINE void *omp_aligned_alloc(size_t alignment, size_t size, omp_allocator_handle_t handle) {
    if (size == 0 || __builtin_popcountl(alignment) != 1) return NULL;
    if (handle == omp_null_allocator) handle = omp_get_default_allocator();
    alignment = MAX(alignment, MALLOC_ALIGNMENT);
    for (struct allocator *pool; (pool = custom(handle));) {
        alignment = MAX(alignment, pool->alignment);
        void *block = allocate_from_pool(pool, size, alignment);
        if (block || pool->fallback == omp_atv_null_fb) return block;
        if (pool->fallback == omp_atv_abort_fb)
            fail("an allocator whose fallback is abort_fb has no room for %lld more bytes", size);
        bool chained = pool->fallback == omp_atv_allocator_fb;
        handle = chained ? pool->fallback_allocator : omp_default_mem_alloc;
    }
    return allocate_block(size, alignment,
                          handle >= omp_low_lat_mem_alloc && handle <= omp_thread_mem_alloc);
}

NOINLINE void omp_free(void *block, omp_allocator_handle_t) {
    if (!block) return;
    struct header header = *header_of(block);
    if (header.pool) add_relaxed(&header.pool->used, -header.size);
    if (!give_back_shared(header.start, header.total_size)) free(header.start);
}

void *omp_alloc(size_t size, omp_allocator_handle_t handle) {
    return omp_aligned_alloc(1, size, handle);
}

void *omp_aligned_calloc(size_t alignment, size_t count, size_t size,
                         omp_allocator_handle_t handle) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
    void *block = omp_aligned_alloc(alignment, total, handle);
    return block ? __builtin_memset(block, 0, total) : NULL;
}

void *omp_calloc(size_t count, size_t size, omp_allocator_handle_t handle) {
    return omp_aligned_calloc(1, count, size, handle);
}

void *omp_realloc(void *old, size_t size, omp_allocator_handle_t handle, omp_allocator_handle_t) {
    if (old && handle == omp_null_allocator) {
        const struct allocator *pool = header_of(old)->pool;
        handle = pool ? (omp_allocator_handle_t)pool : omp_default_mem_alloc;
    }
    void *block = omp_alloc(size, handle);
    if (block && old) __builtin_memcpy(block, old, MIN(size, header_of(old)->size));
    if (block || size == 0) omp_free(old, omp_null_allocator);
    return block;
}

// The allocate directive and clause, and uses_allocators.

void *__kmpc_aligned_alloc(int32_t, size_t alignment, size_t size, omp_allocator_handle_t handle) {
    void *block = omp_aligned_alloc(alignment, size, handle);
    if (!block && size) fail("an allocator has no room for a variable of %lld bytes", size);
    return block;
}

void *__kmpc_alloc(int32_t thread, size_t size, omp_allocator_handle_t handle) {
    return __kmpc_aligned_alloc(thread, 1, size, handle);
}

void __kmpc_free(int32_t, void *block, omp_allocator_handle_t handle) { omp_free(block, handle); }

omp_allocator_handle_t __kmpc_init_allocator(int32_t, omp_memspace_handle_t space, int32_t count,
                                             const omp_alloctrait_t traits[]) {
    return omp_init_allocator(space, count, traits);
}

void __kmpc_destroy_allocator(int32_t, omp_allocator_handle_t handle) {
    omp_destroy_allocator(handle);
}

// The bytes that ompx_dyn_cgroup_mem or dyn_groupprivate asked for at the launch.

extern IN_SHARED _Alignas(MALLOC_ALIGNMENT) char __heddle_dynamic_shared[];
uint32_t dynamic_shared_size(void) __asm__("llvm.nvvm.read.ptx.sreg.dynamic_smem_size");

void *omp_get_dyn_gprivate_ptr(size_t offset, omp_access_t) {
    return dynamic_shared_size() ? (char *)__heddle_dynamic_shared + offset : NULL;
}

void *omp_get_dyn_gprivate_nofb_ptr(size_t offset, omp_access_t group) {
    return omp_get_dyn_gprivate_ptr(offset, group);
}

size_t omp_get_dyn_gprivate_size(omp_access_t) { return dynamic_shared_size(); }

omp_memspace_handle_t omp_get_dyn_gprivate_memspace(omp_access_t) {
    return dynamic_shared_size() ? omp_cgroup_mem_space : omp_null_mem_space;
}

void *llvm_omp_target_dynamic_shared_alloc(void) { return (char *)__heddle_dynamic_shared; }
void *llvm_omp_get_dynamic_shared(void) { return llvm_omp_target_dynamic_shared_alloc(); }
