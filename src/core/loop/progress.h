// Waiting for another thread's progress through an ordered or doacross loop.
//
// A thread that is going to sleep joins the queue of the word that it waits for, and then reads the
// word again. A thread that changes a word then reads the length of its queue. All four steps are
// sequentially consistent, so no wake-up is lost.
#pragma once

#include "core/thread.h"
#include "sync/parking.h"

bool progress_await_slowly(struct member *member, const _Atomic uint64_t *word, uint64_t mask,
                           uint64_t value);
void progress_wake(const _Atomic uint64_t *word);

// Waits until `(*word & mask) >= value`. In a cancelled region it gives up now and then, and
// returns false, so that the caller can see whether the awaited thread has left.
static inline bool progress_await(struct member *member, const _Atomic uint64_t *word,
                                  uint64_t mask, uint64_t value) {
    return (load_acquire(word) & mask) >= value || progress_await_slowly(member, word, mask, value);
}

// After a seq_cst write to `word`.
static inline void progress_made(const _Atomic uint64_t *word) {
    if (unlikely(load_seq_cst(&parking_lot_of(word)->count))) progress_wake(word);
}

static inline bool teammate_has_left(const struct member *member, unsigned number) {
    return load_acquire(&team_member(member->team, number)->range.left_region) == member->region;
}
