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
