// A growing array. One that is zeroed is empty, and one that is emptied keeps its storage.
#pragma once

#include "base/alloc.h"
#include "base/compiler.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

// `wanted` is evaluated more than once.
#define VECTOR_RESERVE(vector, wanted)                                                             \
    do {                                                                                           \
        if (unlikely((wanted) > (vector).capacity)) {                                              \
            (vector).capacity = max_u64(wanted, 2 * (vector).capacity + 8);                        \
            (vector).at = reallocate((vector).at, (vector).capacity, sizeof *(vector).at,          \
                                     "the offload library");                                       \
        }                                                                                          \
    } while (0)

#define VECTOR_PUSH(vector, ...)                                                                   \
    do {                                                                                           \
        VECTOR_RESERVE(vector, (vector).count + 1);                                                \
        (vector).at[(vector).count++] = (__VA_ARGS__);                                             \
    } while (0)

// Points `element` at each element in turn. The vector must not grow meanwhile.
#define FOR_EACH(element, vector)                                                                  \
    for (__auto_type element = (vector).at; element && element != (vector).at + (vector).count;    \
         element++)
