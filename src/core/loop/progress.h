// Waiting for another thread's progress through an ordered or doacross loop.
#pragma once

#include "core/thread.h"

void progress_await_slowly(struct member *member, const _Atomic uint64_t *word, uint64_t mask,
                           uint64_t value);
void progress_wake(struct team *team, const _Atomic uint64_t *word);

// Waits until `(*word & mask) >= value`.
static inline void progress_await(struct member *member, const _Atomic uint64_t *word,
                                  uint64_t mask, uint64_t value) {
    if ((load_acquire(word) & mask) < value) progress_await_slowly(member, word, mask, value);
}

// After a seq_cst write to `word`.
static inline void progress_made(struct member *member, const _Atomic uint64_t *word) {
    if (unlikely(load_seq_cst(&member->team->sleepers.count[SLEEP_PROGRESS])))
        progress_wake(member->team, word);
}
