#include "base/pool.h"

#include <stdlib.h>

#include "base/alloc.h"

enum { SLAB_SIZE = 16 * 1024 };

// The first line of a slab links it to the others, and the rest is blocks.
static struct block *carve_slab(struct pool *pool) {
    struct block *slab = allocate_lines(SLAB_SIZE, "tasks");
    slab->next = pool->slabs;
    pool->slabs = slab;

    struct block *first = NULL;
    for (size_t i = (SLAB_SIZE - LINE_PAIR) / pool->block_size; i-- > 0;) {
        struct block *block = (struct block *)((char *)slab + LINE_PAIR + i * pool->block_size);
        *block = (struct block){.next = first, .home = pool};
        first = block;
    }
    return first;
}

NOINLINE struct block *pool_refill(struct pool *pool) {
    return load_relaxed(&pool->returned) ? exchange_acquire(&pool->returned, NULL)
                                         : carve_slab(pool);
}

NOINLINE void pool_return(struct block *block) {
    struct pool *pool = block->home;
    struct block *head = load_relaxed(&pool->returned);
    do {
        block->next = head;
    } while (!cas_release(&pool->returned, &head, block));
}

void pool_destroy(struct pool *pool) {
    for (struct block *slab = pool->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
}
