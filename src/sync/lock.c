#include "sync/lock.h"

#include "config/settings.h"
#include "os/clock.h"
#include "sync/parking.h"

enum {
    // In pauses. From the first on, a waiter looks at the clock between its looks at the lock.
    BACKOFF_TIMED = 32,
    BACKOFF_LONGEST = 1024,
    SPIN_FOR_HOLDER = 100 * MICROSECOND,
    HAND_OVER_INTERVAL = MILLISECOND,
};

enum verdict { TRY_AGAIN = 1, HANDED_OVER };

// The holder may have lost its CPU, so no policy spins for long. A thread that shares its CPU may
// be what keeps the holder from running.
static int64_t spin_limit(const struct waiter *waiter) {
    int64_t limit = waiter_is_crowded(waiter) ? 0 : wait_policy();
    return limit == SPIN_ADAPTIVE ? SPIN_FOR_HOLDER : (int64_t)min_u64(limit, SPIN_FOR_HOLDER);
}

// Each look at the word takes its cache line from the holder, so the looks get rarer. That goes on
// only while the lock is busy for long, as it is when many threads want it.
static bool spin_for(struct lock *lock, uint32_t word, int64_t limit) {
    int64_t since = 0;
    for (unsigned pauses = 1;;) {
        if (!load_relaxed(&lock->word) && lock_try_as(lock, word)) return true;
        if (pauses < BACKOFF_TIMED) {
            pauses *= 2;
        } else {
            int64_t now = limit ? clock_ns() : 0;
            if (!since) since = now;
            if (now - since >= limit) return false;
            pauses = min_u64(pauses + pauses / 4, BACKOFF_LONGEST);
        }
        for (unsigned i = 0; i < pauses; i++) pause_between_polls();
    }
}

// Returns false if the lock is free.
static bool join_queue(struct lock *lock, struct parked *parked, bool at_front) {
    struct parking_lot *lot = parking_lot_of(lock);
    os_mutex_lock(&lot->mutex);
    uint32_t word = load_relaxed(&lock->word);
    while (word && !cas_relaxed(&lock->word, &word, word | LOCK_SLEEPERS)) continue;
    if (word) parking_add(lot, parked, at_front);
    os_mutex_unlock(&lot->mutex);
    return word;
}

static void contend(struct lock *lock, uint32_t holder, struct waiter *waiter) {
    struct parked parked = {.address = lock, .waiter = waiter, .value = holder};
    uint32_t sleepers = 0;
    while (!spin_for(lock, holder | sleepers, spin_limit(waiter))) {
        chaos_point();
        if (!join_queue(lock, &parked, sleepers)) continue;
        struct waiting wait = wait_begin_asleep(waiter);
        while (!load_acquire(&parked.verdict)) wait_pause(&wait);
        wait_end(&wait);
        if (load_relaxed(&parked.verdict) == HANDED_OVER) return;
        sleepers = LOCK_SLEEPERS;
    }
}

// A thread that does not use OpenMP has its waiter on its stack. Whoever wakes it holds the mutex.
static NOINLINE void contend_as_outsider(struct lock *lock, uint32_t holder) {
    struct waiter waiter = {0};
    contend(lock, holder, &waiter);
    os_mutex_lock(&parking_lot_of(lock)->mutex);
    os_mutex_unlock(&parking_lot_of(lock)->mutex);
}

NOINLINE void lock_contend(struct lock *lock, uint32_t holder) {
    struct waiter *waiter = waiter_own();
    if (waiter) {
        contend(lock, holder, waiter);
    } else {
        contend_as_outsider(lock, holder);
    }
}

// A lock that is handed to a sleeper stands idle until that thread runs, so it is done rarely.
static bool time_to_hand_over(struct parking_lot *lot, const struct lock *lock) {
    int64_t now = clock_ns();
    if (now < lot->next_hand_over_ns) return false;
    // The interval varies, so that locks which share a lot cannot fall into step.
    lot->next_hand_over_ns =
        now + HAND_OVER_INTERVAL / 2 +
        (int64_t)(((uint64_t)now * 2654435761U ^ (uintptr_t)lock) % HAND_OVER_INTERVAL);
    return true;
}

NOINLINE void lock_release_to_sleepers(struct lock *lock) {
    struct parking_lot *lot = parking_lot_of(lock);
    os_mutex_lock(&lot->mutex);
    struct parked *first = lot->first;
    while (first && first->address != lock) first = first->next;
    bool hands_over = first && time_to_hand_over(lot, lock);
    store_release(&lock->word, hands_over ? (uint32_t)first->value | LOCK_SLEEPERS : 0);
    if (first) parking_release(lot, first, hands_over ? HANDED_OVER : TRY_AGAIN);
    os_mutex_unlock(&lot->mutex);
}
