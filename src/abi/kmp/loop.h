// LLVM's loops: inclusive bounds, in four integer types. All are handled as 64 bits that wrap.
#pragma once

#include "abi/kmp/types.h"
#include "core/loop/loop.h"

// The suffix of the entry points, the type of the bounds, that of steps, and the largest bound.
#define KMP_LOOP_TYPES(X)                                                                          \
    X(4, int32_t, int32_t, INT32_MAX)                                                              \
    X(4u, uint32_t, int32_t, UINT32_MAX)                                                           \
    X(8, int64_t, int64_t, INT64_MAX)                                                              \
    X(8u, uint64_t, int64_t, UINT64_MAX)

enum kmp_schedule {
    KMP_STATIC_CHUNKED = 33,
    KMP_STATIC,
    KMP_DYNAMIC,
    KMP_GUIDED,
    KMP_RUNTIME,
    KMP_AUTO,
    KMP_TRAPEZOIDAL,
    KMP_STATIC_GREEDY,
    KMP_STATIC_BALANCED,
    KMP_GUIDED_ITERATIVE,
    KMP_GUIDED_ANALYTICAL,
    KMP_STATIC_STEAL,
    KMP_STATIC_SIMD,
    KMP_GUIDED_SIMD,
    KMP_RUNTIME_SIMD,
    KMP_DISTRIBUTE_CHUNKED = 91,
    KMP_DISTRIBUTE,
    // Added to the kinds of worksharing loops.
    KMP_ORDERED = 32,
    KMP_NO_MERGE = 128,
    KMP_MONOTONIC = 1 << 29,
    KMP_NONMONOTONIC = 1 << 30,
};

struct kmp_space {
    uint64_t first, step, trip_count;
};

static inline struct kmp_space kmp_space(bool empty, uint64_t lower, uint64_t upper, int64_t step,
                                         uint64_t mask) {
    uint64_t trips = empty      ? 0
                     : step > 0 ? divide(upper - lower, step) + 1
                                : divide(lower - upper, -(uint64_t)step) + 1;
    return (struct kmp_space){lower, step, trips & mask};
}

// The comparison is made in the bounds' own type, and the count wraps in it: flang gives an empty
// loop as 0 to the largest unsigned value.
#define KMP_SPACE(lower, upper, step)                                                              \
    kmp_space((step) > 0 ? (upper) < (lower) : (lower) < (upper), lower, upper, step,              \
              sizeof(upper) == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX)

// The share of the calling thread's team, under a combined distribute construct.
static inline struct kmp_space kmp_team_share(struct kmp_space space, bool *is_last) {
    const struct contention_group *group = thread_current()->member->team->group;
    struct chunk share = static_share(space.trip_count, group->team_number, group->num_teams);
    *is_last = share.begin < share.end && share.end == space.trip_count;
    return (struct kmp_space){space.first + share.begin * space.step, space.step,
                              share.end - share.begin};
}
