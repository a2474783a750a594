// Device memory. Small freed blocks are kept for reuse, since the driver takes tens of microseconds
// to allocate, and waits for the whole device to free.
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "offload/gpu.h"

enum { POOL_CLASSES = 8 * 24 }; // Eight for each power of two up to the largest block.

struct pool {
    const struct gpu *gpu;
    size_t capacity;      // Bytes that may lie unused.
    pthread_mutex_t lock; // Guards the rest; never held across a call to the driver.
    size_t unused_size;
    VECTOR(char *) unused[POOL_CLASSES];
};

// NULL on failure, with the reason in gpu_error().
char *pool_allocate(struct pool *pool, size_t size);

// `size` is that of the allocation. No work that uses the block may be in progress.
bool pool_release(struct pool *pool, char *block, size_t size);

// Gives the unused blocks back to the driver.
bool pool_drain(struct pool *pool);
