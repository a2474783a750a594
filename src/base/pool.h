// A thread's free list of blocks of one size. Any thread may give a block back.
//
// Blocks stay in their pool, with their contents past `struct block`, until the pool is destroyed.
// So a stale pointer to one can still be read, and only the pool's owner ever reuses it.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

// A slab is aligned to SLAB_SPAN, and leaves room for malloc's header of the next.
enum { SLAB_SPAN = 8192, SLAB_SIZE = SLAB_SPAN - CACHE_LINE };

// The start of every block.
struct block {
    struct block *next; // The holder may use it while the block is taken.
    struct pool *home;
};

struct pool {
    // Owner only.
    struct block *free;
    struct slab *slabs;
    struct slab *collected; // Taken from `returned`, and not yet used.
    size_t block_size;      // A multiple of CACHE_LINE, and at least two.
    // Slabs with blocks that other threads gave back. Those threads push; the owner takes the whole
    // list, so there is no ABA problem.
    _Alignas(CACHE_LINE) _Atomic(struct slab *) returned;
};

// Fresh blocks are zeroed.
struct block *pool_refill(struct pool *pool);
void pool_return(struct block *block);
void pool_destroy(struct pool *pool);

static inline void *pool_take(struct pool *pool) {
    struct block *block = likely(pool->free) ? pool->free : pool_refill(pool);
    pool->free = block->next;
    return block;
}

// For the owner of the block's pool.
static inline void pool_put(struct block *block) {
    block->next = block->home->free;
    block->home->free = block;
}
