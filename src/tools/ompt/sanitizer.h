// Tells ThreadSanitizer, where the program has it, of the orderings that race detectors built on
// OMPT leave out: the start and end of a league, and the waits of a doacross loop.
#pragma once

#include "base/compiler.h"

void __tsan_acquire(const void *address) __attribute__((weak, visibility("default")));
void __tsan_release(const void *address) __attribute__((weak, visibility("default")));

static inline void sanitizer_acquire(const void *address) {
    if (__tsan_acquire) __tsan_acquire(address);
}

static inline void sanitizer_release(const void *address) {
    if (__tsan_release) __tsan_release(address);
}

// An address that stands for one iteration of a team's loop. Iterations that share one can only
// hide a race.
static inline const void *sanitizer_point(const void *team, const uint64_t iteration[],
                                          unsigned rank) {
    enum { POINTS = 4093, SPREAD = 61 };
    static char points[POINTS];
    uint64_t hash = (uintptr_t)team;
    for (unsigned i = 0; i < rank; i++) hash = hash * SPREAD + iteration[i];
    return &points[hash % POINTS];
}
