// A lock in one word, which is zero when free. It may be anywhere in device memory, so it excludes
// every team.
#pragma once

#include "gpu.h"

static ALWAYS_INLINE bool try_lock_word(uint32_t *word) {
    uint32_t unlocked = 0;
    if (load_relaxed(word) || !cas_relaxed(word, &unlocked, 1)) return false;
    // Acquire: what the last holder wrote is visible, on whichever multiprocessor it ran.
    fence_device();
    return true;
}

// The holder may be a lane of the caller's own warp. It gets to run, because lanes are scheduled
// independently and this one sleeps.
static inline void lock_word(uint32_t *word) {
    while (!try_lock_word(word)) relax();
}

static inline void unlock_word(uint32_t *word) {
    // Release: pairs with the fence in try_lock_word.
    fence_device();
    store_relaxed(word, 0);
}
