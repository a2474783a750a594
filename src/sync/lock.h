// A lock in four bytes, which are zero when it is free. It is unfair: a holder that comes straight
// back keeps the cache line, and that is what makes a contended lock fast.
//
// The word is the holder's id, doubled, plus LOCK_SLEEPERS. Release is a load and a plain store,
// which costs a third of an atomic exchange, and touches nothing after the store, so the next
// holder may free the lock. A thread that sets LOCK_SLEEPERS between the two is not woken. Nearly
// always its futex call then finds the word changed, and otherwise its sleep has a time limit.
#pragma once

#include "base/atomic.h"
#include "base/chaos.h"
#include "base/compiler.h"
#include "os/futex.h"

enum { LOCK_SLEEPERS = 1, LOCK_ANONYMOUS = 2 };

struct lock {
    _Atomic uint32_t word;
};

// `holder` is even and not zero.
static inline bool lock_try_as(struct lock *lock, uint32_t holder) {
    uint32_t free = 0;
    return cas_acquire(&lock->word, &free, holder);
}

void lock_contend(struct lock *lock, uint32_t holder);

static inline void lock_acquire(struct lock *lock) {
    if (unlikely(!lock_try_as(lock, LOCK_ANONYMOUS))) lock_contend(lock, LOCK_ANONYMOUS);
}

static inline uint32_t lock_holder(const struct lock *lock) {
    return load_relaxed(&lock->word) & ~(uint32_t)LOCK_SLEEPERS;
}

static inline void lock_release(struct lock *lock) {
    uint32_t word = load_relaxed(&lock->word);
    chaos_point();
    store_release(&lock->word, 0);
    if (unlikely(word & LOCK_SLEEPERS)) futex_wake(&lock->word);
}
