// Attributes and small helpers that every layer uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define UNUSED __attribute__((unused))

// Data that different threads write is kept two cache lines apart, since CPUs fetch lines in pairs.
enum { CACHE_LINE = 64, LINE_PAIR = 2 * CACHE_LINE };
#define LINE_ALIGNED __attribute__((aligned(LINE_PAIR)))

// Assigns only what differs, since a line that is not written stays in every reader's cache.
#define SET_IF_CHANGED(field, value)                                                               \
    do {                                                                                           \
        __typeof__(field) updated = (value);                                                       \
        if ((field) != updated) (field) = updated;                                                 \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))

static inline uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }

// Starts to fetch the lines of an object that another thread has written, all at once.
static ALWAYS_INLINE void prefetch_for_writing(const void *object, size_t size) {
    for (size_t offset = 0; offset < size; offset += CACHE_LINE)
        __builtin_prefetch((const char *)object + offset, 1);
}

// `alignment` is a power of two.
static inline size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

// A public alias of `target` under a versioned name. GCC needs its attribute for link-time
// optimization; clang has no such attribute. On Windows scripts/windows-exports reads the names.
#define VERSIONED_ALIAS(target, name, id) VERSIONED_ALIAS_(target, name, id)
#ifdef _WIN32
#define VERSIONED_ALIAS_(target, name, id)                                                         \
    extern __typeof__(target) target##_as##id __asm__(name) __attribute__((alias(#target)))
#elif defined(__clang__)
#define VERSIONED_ALIAS_(target, name, id)                                                         \
    __asm__(".symver " #target "_as" #id ", " name);                                               \
    extern __typeof__(target) target##_as##id __attribute__((alias(#target), visibility("defaul"   \
                                                                                        "t")))
#else
#define VERSIONED_ALIAS_(target, name, id)                                                         \
    extern __typeof__(target) target##_as##id                                                      \
        __attribute__((alias(#target), visibility("default"), symver(name)))
#endif
