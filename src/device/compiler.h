// What the device runtime and the device linker agree on. Both include this file.
#pragma once

#include <stddef.h>

// Where the linker has found that a parallel region may be opened.
enum { MAY_BE_SPMD = 1, MAY_BE_GENERIC = 2, MAY_BE_NESTED = 4 };

// Who shares a loop of flang's.
enum loop_sharers { AMONG_THREADS = 1, AMONG_TEAMS = 2 };

// Starts the name of a shared variable in which all threads of an SPMD kernel store the same
// values.
#define UNIFORM_STATE_PREFIX "heddle_uniform_"

// A type's size is a multiple of its alignment, so this serves wherever only the size is known.
enum { MAX_FRAME_ALIGNMENT = 128 };
static inline size_t frame_alignment(size_t size) {
    size_t divisor = size & -size;
    return divisor < MAX_FRAME_ALIGNMENT ? divisor : MAX_FRAME_ALIGNMENT;
}

// The compilers' numbers for the schedules of loops.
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
