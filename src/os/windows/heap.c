// malloc and its kin for Heddle's own code, on the process's heap. Windows' C library cannot
// release an aligned block with free(), as the portable code does; these can. None is exported.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/memory.h"
#include "os/windows/system.h"

// It stands just before each block.
struct header {
    void *start; // What the heap returned.
    size_t size;
};
_Static_assert(sizeof(struct header) == MEMORY_ALLOCATION_ALIGNMENT, "blocks stay aligned");

static struct header *header_of(void *block) { return (struct header *)block - 1; }

static void *obtain(size_t size, size_t alignment, DWORD flags) {
    size_t room = max_u64(alignment, sizeof(struct header)), total;
    char *start = __builtin_add_overflow(size, room, &total) || total > PTRDIFF_MAX
                      ? NULL
                      : HeapAlloc(GetProcessHeap(), flags, total);
    if (!start) {
        errno = ENOMEM;
        return NULL;
    }
    char *block = start + (room - (uintptr_t)start % room);
    *header_of(block) = (struct header){start, size};
    return block;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's header has its
// own.

void *malloc(size_t size) { return obtain(size, 1, 0); }

void *calloc(size_t count, size_t size) {
    size_t total;
    return obtain(__builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total, 1,
                  HEAP_ZERO_MEMORY);
}

void free(void *block) {
    if (block) HeapFree(GetProcessHeap(), 0, header_of(block)->start);
}

void *realloc(void *block, size_t size) {
    void *moved = malloc(size);
    if (!moved || !block) return moved;
    memcpy(moved, block, min_u64(size, header_of(block)->size));
    free(block);
    return moved;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int posix_memalign(void **block, size_t alignment, size_t size) {
    void *obtained = obtain(size, alignment, 0);
    if (obtained) *block = obtained;
    return obtained ? 0 : ENOMEM;
}

size_t os_heap_block_size(void *block) { return header_of(block)->size; }
