// The allocate clause and directive.
#include "abi/export.h"
#include "base/message.h"
#include "core/memory/address_set.h"
#include "core/memory/block.h"

GNU_ENTRY("GOMP_5.0.1", void *, GOMP_alloc, size_t alignment, size_t size,
          omp_allocator_handle_t allocator) {
    void *block = block_allocate(allocator, alignment, size);
    if (!block && size > 0) fatal("the allocator of a variable cannot supply its %zu bytes", size);
    return block;
}

GNU_ENTRY("GOMP_5.0.1", void, GOMP_free, void *block, UNUSED omp_allocator_handle_t allocator) {
    block_free(block);
}

// A scalar Fortran allocatable has no descriptor in which to note that an allocator supplied it.
static struct address_set allocatables;

GNU_ENTRY("GOMP_5.1.2", void, GOMP_add_alloc, void *block) {
    if (block && !address_set_add(&allocatables, block, block))
        fatal("out of memory for the record of a Fortran allocatable");
}

// Asked once, just before the block is freed or resized, so it also forgets the block.
GNU_ENTRY("GOMP_5.1.2", bool, GOMP_is_alloc, void *block) {
    return address_set_find(&allocatables, block, true) != NULL;
}
