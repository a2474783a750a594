// The blocks that allocators give out.
#pragma once

#include "core/memory/allocator.h"

// NULL for a size of 0, and when the allocator's fall-back says so. An alignment that is not a
// power of two gives a warning and NULL.
void *block_allocate(omp_allocator_handle_t allocator, size_t alignment, size_t size);
void *block_allocate_zeroed(omp_allocator_handle_t allocator, size_t alignment, size_t count,
                            size_t size);

// With omp_null_allocator, a block stays with its own allocator. On failure it is left as it was.
void *block_resize(void *block, omp_allocator_handle_t allocator, size_t size);

// A block knows its allocator.
void block_free(void *block);
