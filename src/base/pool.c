// A block that another thread gives back is a bit in its slab, not a link in a list. The owner so
// learns many addresses from one cache miss, and fetches those blocks side by side.
#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { SMALLEST_REFILL = 16 };

struct slab {
    struct slab *older;
    // Whoever sets the first bit puts the slab in the pool's list. It is in that list at most once,
    // since the owner clears the bits only after it has taken the slab out.
    _Atomic uint64_t returned;
    struct slab *next_returned;
};

// No two blocks begin in one pair of lines.
static uint64_t bit_of(size_t offset) { return (uint64_t)1 << offset / LINE_PAIR; }

static unsigned free_blocks(struct pool *pool, struct slab *slab, uint64_t bits) {
    unsigned count = 0;
    size_t size = pool->block_size;
    for (size_t offset = LINE_PAIR; offset + size <= SLAB_SIZE; offset += size) {
        if (!(bits & bit_of(offset))) continue;
        struct block *block = (struct block *)((char *)slab + offset);
        prefetch_for_writing(block, min_u64(size, LINE_PAIR + CACHE_LINE));
        *block = (struct block){.next = pool->free, .home = pool};
        pool->free = block;
        count++;
    }
    return count;
}

static void add_slab(struct pool *pool) {
    struct slab *slab = memset(allocate_aligned(SLAB_SIZE, SLAB_SPAN, "tasks"), 0, SLAB_SIZE);
    slab->older = pool->slabs;
    pool->slabs = slab;
    free_blocks(pool, slab, UINT64_MAX);
}

NOINLINE struct block *pool_refill(struct pool *pool) {
    for (unsigned count = 0; count < SMALLEST_REFILL;) {
        if (!pool->collected && load_relaxed(&pool->returned))
            pool->collected = exchange_acquire(&pool->returned, NULL);
        struct slab *slab = pool->collected;
        if (!slab) {
            add_slab(pool);
            break;
        }
        pool->collected = slab->next_returned;
        count += free_blocks(pool, slab, exchange_acq_rel(&slab->returned, 0));
    }
    return pool->free;
}

NOINLINE void pool_return(struct block *block) {
    struct pool *pool = block->home;
    size_t offset = (uintptr_t)block % SLAB_SPAN;
    struct slab *slab = (struct slab *)((char *)block - offset);
    if (add_acq_rel(&slab->returned, bit_of(offset))) return;
    struct slab *head = load_relaxed(&pool->returned);
    do {
        slab->next_returned = head;
    } while (!cas_release(&pool->returned, &head, slab));
}

void pool_destroy(struct pool *pool) {
    for (struct slab *slab = pool->slabs, *older; slab; slab = older) {
        older = slab->older;
        free(slab);
    }
}
