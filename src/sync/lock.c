#include "sync/lock.h"

#include "config/settings.h"
#include "os/clock.h"
#include "sync/wait.h"

enum {
    BACKOFF_LONGEST = 32, // In pauses.
    SPIN_FOR_HOLDER = 100 * MICROSECOND,
    SLEEP_LIMIT = 20 * MILLISECOND,
};

// Each look at the word takes its cache line from the holder, so the looks get rarer.
static bool spin_for(struct lock *lock, uint32_t word) {
    // The holder may have lost its CPU, so even the active policy does not spin for ever.
    int64_t limit = wait_policy();
    if (limit == SPIN_ADAPTIVE) limit = SPIN_FOR_HOLDER;
    if (limit > MILLISECOND) limit = MILLISECOND;
    int64_t deadline = 0;
    for (unsigned pauses = 1;;) {
        if (!load_relaxed(&lock->word) && lock_try_as(lock, word)) return true;
        if (pauses < BACKOFF_LONGEST) {
            pauses *= 2;
        } else {
            int64_t now = clock_ns();
            if (!deadline) deadline = now + limit;
            if (now >= deadline) return false;
        }
        for (unsigned i = 0; i < pauses; i++) pause_between_polls();
    }
}

NOINLINE void lock_contend(struct lock *lock, uint32_t holder) {
    if (spin_for(lock, holder)) return;
    // A release wakes one sleeper and clears the bit, so that sleeper sets it again for the rest.
    for (;;) {
        uint32_t word = load_relaxed(&lock->word);
        if (!word) {
            if (lock_try_as(lock, holder | LOCK_SLEEPERS)) return;
        } else if (cas_relaxed(&lock->word, &word, word | LOCK_SLEEPERS)) {
            futex_wait(&lock->word, word | LOCK_SLEEPERS, SLEEP_LIMIT);
        }
    }
}
