// What the two kinds of loop have in common. clang counts every loop up by one, and passes
// inclusive bounds in one of four integer types.
#pragma once

#include "team.h"

// X(suffix, type of the bounds, its unsigned form, its signed form)
#define LOOP_TYPES(X)                                                                              \
    X(4, int32_t, uint32_t, int32_t)                                                               \
    X(4u, uint32_t, uint32_t, int32_t)                                                             \
    X(8, int64_t, uint64_t, int64_t)                                                               \
    X(8u, uint64_t, uint64_t, int64_t)

enum schedule {
    SCHEDULE_STATIC_CHUNKED = 33,
    SCHEDULE_STATIC = 34,
    SCHEDULE_DYNAMIC = 35,
    SCHEDULE_GUIDED = 36,
    SCHEDULE_RUNTIME = 37,
    SCHEDULE_AUTO = 38,
    SCHEDULE_STATIC_SIMD = 45,    // Chunked, under the simd modifier.
    SCHEDULE_ORDERED_OFFSET = 32, // Added to the first six in an ordered loop.
    SCHEDULE_DISTRIBUTE_CHUNKED = 91,
    SCHEDULE_DISTRIBUTE = 92,
    SCHEDULE_MODIFIERS = 3 << 29, // Monotonic and nonmonotonic. Every schedule here is monotonic.
};
