// Tells ThreadSanitizer, where the program has it, what race detectors built on OMPT leave out:
// the start and end of a league, the waits of a doacross loop, and the reuse of tasks' memory.
#pragma once

#include "base/compiler.h"

void __tsan_acquire(const void *address) __attribute__((weak, visibility("default")));
void __tsan_release(const void *address) __attribute__((weak, visibility("default")));
void AnnotateBenignRaceSized(const char *file, int line, const void *address, size_t size,
                             const char *description) __attribute__((weak, visibility("default")));

// It cannot be made to forget the last use of a block, so it is told to ignore the memory.
static inline void sanitizer_ignore(const void *address, size_t size) {
    if (AnnotateBenignRaceSized) AnnotateBenignRaceSized("heddle", 0, address, size, "tasks");
}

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
