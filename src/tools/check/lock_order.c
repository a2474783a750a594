// Finds the deadlock that this run was lucky to miss. Each team remembers which lock a thread asked
// for while it held which others. A cycle of such pairs counts only if nothing that OpenMP can see
// keeps them apart: they come from the implicit tasks of different threads, between the same two
// barriers, outside `ordered`, and under no common outer lock.
#include <string.h>

#include "base/alloc.h"
#include "tools/check/holds.h"
#include "tools/check/watcher.h"

enum { PAIRS = 32, LONGEST_CYCLE = 4 };

struct pair {
    const void *wanted;
    const void *held[RECENT_LOCKS]; // Then NULL.
    struct site site;
};

struct lock_order {
    struct lock lock; // Guards the rest.
    uint32_t epoch;   // Of the barrier that the pairs came before.
    uint64_t count;   // The latest PAIRS are kept.
    struct pair pairs[PAIRS];
};

struct lock_order *lock_order_create(void) {
    return allocate_zeroed(1, sizeof(struct lock_order), "the checker");
}

// Its address may come back as another lock.
void lock_order_forget(struct team *team) {
    struct lock_order *order = team->tools.check.lock_order;
    if (!order || thread_peek()->member->alone) return;
    lock_acquire(&order->lock);
    order->count = 0;
    lock_release(&order->lock);
}

// The warning waits until the thread has its lock: a real deadlock is the watchdog's to report.
void lock_order_acquired(struct watcher *watcher, const void *lock) {
    if (watcher->cycle_length)
        misuse(GO_ON,
               "%u threads take locks in a cycle, which can deadlock: %T takes one at %P, "
               "while it holds another that %T takes at %P; take them in one order everywhere",
               (uint64_t)watcher->cycle_length, &watcher->site, &watcher->site,
               &watcher->cycle_partner, &watcher->cycle_partner);
    watcher->cycle_length = 0;
    if (watcher->recent_count < RECENT_LOCKS) watcher->recent[watcher->recent_count++] = lock;
}

// Its index among the thread's recent locks, or their count.
static unsigned position(const struct watcher *watcher, const void *lock) {
    unsigned i = 0;
    while (i < watcher->recent_count && watcher->recent[i] != lock) i++;
    return i;
}

bool lock_order_holds(const struct watcher *watcher, const void *lock) {
    return position(watcher, lock) < watcher->recent_count;
}

static void keep_first(struct watcher *watcher, unsigned count) {
    while (watcher->recent_count > count) watcher->recent[--watcher->recent_count] = NULL;
}

// The locks that outlive it may pass to other threads, so they leave this one's list.
void lock_order_released(struct watcher *watcher, const void *lock) {
    unsigned index = position(watcher, lock);
    struct hold hold;
    for (unsigned i = index + 1; i < watcher->recent_count; i++) {
        if (!hold_find(watcher->recent[i], &hold) || hold.thread != watcher->id) continue;
        hold.guard = lock;
        hold_add(&hold);
    }
    keep_first(watcher, index);
}

static bool holds_lock(const struct pair *pair, const void *lock) {
    for (unsigned i = 0; i < RECENT_LOCKS && pair->held[i]; i++)
        if (pair->held[i] == lock) return true;
    return false;
}

static bool can_coincide(const struct pair *one, const struct pair *other) {
    for (unsigned i = 0; i < RECENT_LOCKS && one->held[i]; i++)
        if (holds_lock(other, one->held[i])) return false;
    return one->site.number != other->site.number;
}

// Extends a chain of threads, each waiting for the next, until the last waits for the first.
// Returns its length, or 0.
static unsigned close_cycle(const struct lock_order *order, const struct pair **chain,
                            unsigned length) {
    const void *wanted = chain[length - 1]->wanted;
    if (length > 1 && holds_lock(chain[0], wanted)) return length;
    for (unsigned i = 0; length < LONGEST_CYCLE && i < min_u64(order->count, PAIRS); i++) {
        const struct pair *pair = chain[length] = &order->pairs[i];
        bool fits = holds_lock(pair, wanted);
        for (unsigned j = 0; fits && j < length; j++) fits = can_coincide(chain[j], pair);
        unsigned closed = fits ? close_cycle(order, chain, length + 1) : 0;
        if (closed) return closed;
    }
    return 0;
}

static bool is_known(const struct lock_order *order, const struct pair *pair) {
    for (unsigned i = 0; i < min_u64(order->count, PAIRS); i++) {
        const struct pair *old = &order->pairs[i];
        if (old->wanted == pair->wanted && old->site.number == pair->site.number &&
            memcmp(old->held, pair->held, sizeof pair->held) == 0)
            return true;
    }
    return false;
}

// Another task may have unset one of them.
static void drop_lost_locks(struct watcher *watcher) {
    struct hold hold;
    for (unsigned i = watcher->recent_count; i-- > 0;)
        if (!hold_find(watcher->recent[i], &hold) || hold.thread != watcher->id)
            keep_first(watcher, i);
}

void lock_order_request(struct watcher *watcher, const void *lock) {
    const struct thread *self = watcher->thread;
    struct lock_order *order = self->member->team->tools.check.lock_order;
    if (!order || self->member->alone || task_parent(self->task)) return;
    drop_lost_locks(watcher);
    if (!watcher->recent_count || frame_find(watcher, CONSTRUCT_ORDERED)) return;

    struct pair pair = {.wanted = lock, .site = watcher->site};
    memcpy(pair.held, watcher->recent, sizeof pair.held);
    const struct pair *chain[LONGEST_CYCLE] = {&pair};
    uint64_t epoch = seat_next_epoch(&self->member->seat);
    lock_acquire(&order->lock);
    if (order->epoch != epoch) order->count = 0;
    order->epoch = epoch;
    bool known = is_known(order, &pair);
    unsigned length = known ? 0 : close_cycle(order, chain, 1);
    struct site other = chain[length ? length - 1 : 0]->site;
    if (!known) order->pairs[order->count++ % PAIRS] = pair;
    lock_release(&order->lock);
    watcher->cycle_length = length;
    watcher->cycle_partner = other;
}
