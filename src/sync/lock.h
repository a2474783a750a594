// A lock in four bytes, which are zero when it is free. The word is the holder's id, doubled, plus
// LOCK_SLEEPERS.
//
// A holder that comes straight back may take the lock again ahead of those who wait. It then keeps
// the cache line, which is what makes a contended lock fast. Still nobody starves: a waiter spins
// only for a while, sleepers queue in the order of their arrival, and about once in a millisecond
// a release hands the lock straight to the first of them.
//
// No wake-up is lost. A thread sets LOCK_SLEEPERS and joins the queue in one step, under the mutex
// of the queue, and a release that finds the bit takes that mutex. It wakes one sleeper and clears
// the bit, so that sleeper sets it again for the rest, whether it gets the lock or sleeps again.
// A release touches nothing of the lock after it has given it up, so the next holder may free it.
#pragma once

#include "base/atomic.h"
#include "base/chaos.h"
#include "base/compiler.h"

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
void lock_release_to_sleepers(struct lock *lock);

static inline void lock_acquire(struct lock *lock) {
    if (unlikely(!lock_try_as(lock, LOCK_ANONYMOUS))) lock_contend(lock, LOCK_ANONYMOUS);
}

static inline uint32_t lock_holder(const struct lock *lock) {
    return load_relaxed(&lock->word) & ~(uint32_t)LOCK_SLEEPERS;
}

// Fails if `holder` does not have the lock, or if there are sleepers.
static inline bool lock_try_release_as(struct lock *lock, uint32_t holder) {
    chaos_point();
    return cas_release(&lock->word, &holder, 0);
}

static inline void lock_release(struct lock *lock) {
    if (unlikely(!lock_try_release_as(lock, lock_holder(lock)))) lock_release_to_sleepers(lock);
}
