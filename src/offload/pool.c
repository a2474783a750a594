#include "offload/pool.h"

#include <stdlib.h>

// Up to the largest block, a class wastes no more than the driver's own 2 MB pages do.
enum { SMALLEST_BLOCK = 512, LARGEST_BLOCK = 32 << 20, STEP_BITS = 3 };

struct size_class {
    size_t index, size;
};

// Eight classes to each doubling, so a block is at most an eighth larger than was asked for.
static struct size_class class_of(size_t size) {
    size_t last = max_u64(size, SMALLEST_BLOCK) - 1;
    int step_shift = 63 - __builtin_clzll(last) - STEP_BITS;
    size_t steps = last >> step_shift;
    size_t index = ((size_t)step_shift << STEP_BITS) + steps;
    return (struct size_class){index, (steps + 1) << step_shift};
}

static bool is_pooled(const struct pool *pool, size_t size) {
    return size <= min_u64(pool->capacity, LARGEST_BLOCK);
}

static char *take_unused(struct pool *pool, struct size_class class) {
    char *block = NULL;
    pthread_mutex_lock(&pool->lock);
    if (pool->unused[class.index].count > 0) {
        block = pool->unused[class.index].at[--pool->unused[class.index].count];
        pool->unused_size -= class.size;
    }
    pthread_mutex_unlock(&pool->lock);
    return block;
}

char *pool_allocate(struct pool *pool, size_t size) {
    char *block;
    if (is_pooled(pool, size)) {
        struct size_class class = class_of(size);
        if ((block = take_unused(pool, class))) return block;
        size = class.size;
    }
    bool allocated = gpu_allocate(pool->gpu, MEMORY_DEVICE, size, &block) ||
                     (pool_drain(pool) && gpu_allocate(pool->gpu, MEMORY_DEVICE, size, &block));
    return allocated ? block : NULL;
}

static bool keep(struct pool *pool, char *block, struct size_class class) {
    pthread_mutex_lock(&pool->lock);
    bool fits = pool->unused_size + class.size <= pool->capacity;
    if (fits) {
        VECTOR_PUSH(pool->unused[class.index], block);
        pool->unused_size += class.size;
    }
    pthread_mutex_unlock(&pool->lock);
    return fits;
}

// A full pool starts afresh, so that sizes which the program no longer uses do not crowd out those
// that it does.
bool pool_release(struct pool *pool, char *block, size_t size) {
    if (is_pooled(pool, size)) {
        struct size_class class = class_of(size);
        if (keep(pool, block, class) || (pool_drain(pool) && keep(pool, block, class))) return true;
    }
    return gpu_release(pool->gpu, MEMORY_DEVICE, block);
}

bool pool_drain(struct pool *pool) {
    VECTOR(char *) blocks = {0};
    pthread_mutex_lock(&pool->lock);
    for (size_t index = 0; index < POOL_CLASSES; index++) {
        FOR_EACH (block, pool->unused[index]) VECTOR_PUSH(blocks, *block);
        pool->unused[index].count = 0;
    }
    pool->unused_size = 0;
    pthread_mutex_unlock(&pool->lock);

    bool released = true;
    FOR_EACH (block, blocks) released &= gpu_release(pool->gpu, MEMORY_DEVICE, *block);
    free(blocks.at);
    return released;
}
