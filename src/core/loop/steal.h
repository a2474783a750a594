// Nonmonotonic loops: each thread works through a range of chunks, and then takes from others.
#pragma once

#include "core/thread.h"

// A range is one word, with the position of its front above that of its back.
#define RANGE_FRONT_STEP ((uint64_t)1 << 32)
static inline uint32_t range_front(uint64_t range) { return range >> 32; }
static inline uint32_t range_back(uint64_t range) { return (uint32_t)range; }

// The length of a team's `dry` array, for up to `capacity` members.
size_t steal_dry_lines(unsigned capacity);

// For a loop with its chunks set. Returns false, in every member, if it has too many.
bool steal_begin(struct member *member);

static ALWAYS_INLINE bool steal_take_own(struct member *member, uint64_t *index) {
    uint64_t range = add_relaxed(&member->range.chunks, RANGE_FRONT_STEP);
    *index = range_front(range) - member->loop.base;
    return range_front(range) < range_back(range);
}

// The index of a chunk, or the number of chunks when none is left.
uint64_t steal_next(struct member *member);

// Drops the member's range of a cancelled loop.
static inline void steal_abandon(struct member *member) { store_relaxed(&member->range.chunks, 0); }
