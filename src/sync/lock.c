#include "sync/lock.h"

#include "config/settings.h"
#include "os/clock.h"
#include "sync/parking.h"

enum {
    BACKOFF_PER_THREAD = 16, // In pauses.
    SPIN_FOR_HOLDER = 100 * MICROSECOND,
    SPIN_PER_THREAD = 8 * MICROSECOND, // Where many threads may be ahead. Waking one costs as much.
    HAND_OVER_INTERVAL = MILLISECOND,
};

enum verdict { TRY_AGAIN = 1, HANDED_OVER };

// The holder may have lost its CPU, so no policy spins for long. A thread that shares its CPU may
// be what keeps the holder from running.
static int64_t spin_limit(const struct waiter *waiter) {
    int64_t limit = waiter_is_crowded(waiter) ? 0 : wait_policy();
    uint64_t usual = max_u64(SPIN_FOR_HOLDER, (uint64_t)SPIN_PER_THREAD * waiter_count());
    return (int64_t)(limit == SPIN_ADAPTIVE ? usual : min_u64(limit, usual));
}

// A number that follows no pattern.
static uint64_t scatter(int64_t now, const void *address) {
    return ((uint64_t)now ^ (uintptr_t)address) * 0x9e3779b97f4a7c15U >> 32;
}

// Each look at the word takes its cache line from the holder, so the looks get rarer, until all the
// threads together look about as often as the line can travel. A thread that had to wait long the
// last time begins with rare looks. Long pauses vary, or threads that had come together would all
// look at once, and leave the lock idle in between.
static bool spin_for(struct lock *lock, uint32_t word, struct waiter *waiter) {
    enum { UNTIMED = 2 * BACKOFF_PER_THREAD };
    unsigned *pauses = &waiter->patience.lock_backoff;
    unsigned longest = max_u64((uint64_t)BACKOFF_PER_THREAD * waiter_count(), UNTIMED);
    int64_t limit = spin_limit(waiter), since = 0;
    for (*pauses = *pauses / (*pauses > UNTIMED ? 2 : UNTIMED) + 1;;) {
        if (!load_relaxed(&lock->word) && lock_try_as(lock, word)) return true;
        *pauses = min_u64(2 * (uint64_t)*pauses, longest);
        unsigned drawn = *pauses;
        if (*pauses >= UNTIMED) {
            int64_t now = limit ? clock_ns() : 0;
            if (!since) since = now;
            if (now - since >= limit) return false;
            if (*pauses > UNTIMED) drawn = scatter(now, waiter) % (2 * (uint64_t)*pauses);
        }
        for (unsigned i = drawn * relaxes_per_poll; i; i--) cpu_relax();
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
    while (!spin_for(lock, holder | sleepers, waiter)) {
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
        now + HAND_OVER_INTERVAL / 2 + (int64_t)(scatter(now, lock) % HAND_OVER_INTERVAL);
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
