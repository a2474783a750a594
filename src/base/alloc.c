#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/message.h"

static void *require(void *block, const char *purpose) {
    if (!block) fatal("out of memory for %s", purpose);
    return block;
}

static void *try_allocate_aligned(size_t size, size_t alignment) {
    void *block;
    return posix_memalign(&block, max_u64(alignment, sizeof(void *)), size) ? NULL : block;
}

void *try_allocate_lines(size_t size) {
    void *block = try_allocate_aligned(align_up(size, LINE_PAIR), LINE_PAIR);
    return block ? memset(block, 0, size) : NULL;
}

void *allocate_lines(size_t size, const char *purpose) {
    return require(try_allocate_lines(size), purpose);
}

void *allocate_zeroed(size_t count, size_t size, const char *purpose) {
    return require(calloc(max_u64(count, 1), max_u64(size, 1)), purpose);
}

void *allocate_aligned(size_t size, size_t alignment, const char *purpose) {
    return require(try_allocate_aligned(max_u64(size, 1), alignment), purpose);
}

void *reallocate(void *block, size_t count, size_t size, const char *purpose) {
    size_t bytes;
    bool overflows = __builtin_mul_overflow(max_u64(count, 1), size, &bytes);
    return require(overflows ? NULL : realloc(block, bytes), purpose);
}
