// A growing array. One that is zeroed is empty, one that is emptied keeps its storage, and
// free(vector.at) releases it.
#pragma once

#include "base/alloc.h"
#include "base/compiler.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

static inline void *vector_grow(void *at, size_t *capacity, size_t wanted, size_t element_size) {
    *capacity = max_u64(wanted, 2 * *capacity + 8);
    return reallocate(at, *capacity, element_size, "an array");
}

// Pointers into the vector become invalid. `wanted` is evaluated more than once.
#define VECTOR_RESERVE(vector, wanted)                                                             \
    do {                                                                                           \
        if (unlikely((wanted) > (vector).capacity))                                                \
            (vector).at = vector_grow((vector).at, &(vector).capacity, wanted,                     \
                                      sizeof(__typeof__(*(vector).at)[1]));                        \
    } while (0)

#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, (vector).count + 1);                                                \
        (vector).at[(vector).count] = (__VA_ARGS__);                                               \
        (vector).count++;                                                                          \
    } while (0)

#define VECTOR_LAST(vector) ((vector).at[(vector).count - 1])

// Points `element` at each element in turn. The vector must not grow meanwhile.
#define FOR_EACH(element, vector)                                                                  \
    for (__auto_type element = (vector).at; element && element < (vector).at + (vector).count;     \
         element++)
