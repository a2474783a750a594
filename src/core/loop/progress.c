#include "core/loop/progress.h"

#include "os/clock.h"

enum { NAP_WHEN_CANCELLED = 50 * MICROSECOND };

static bool is_reached(const struct parked *parked) {
    return (load_seq_cst((const _Atomic uint64_t *)parked->address) & parked->mask) >=
           parked->value;
}

static void sleep_in_queue(struct waiting *wait, struct parked *parked) {
    struct parking_lot *lot = parking_lot_of(parked->address);
    os_mutex_lock(&lot->mutex);
    parking_add(lot, parked, false);
    os_mutex_unlock(&lot->mutex);
    if (!is_reached(parked)) wait_pause(wait);
    if (load_acquire(&parked->verdict)) return;
    os_mutex_lock(&lot->mutex);
    if (!load_relaxed(&parked->verdict)) parking_remove(lot, parked);
    os_mutex_unlock(&lot->mutex);
}

// A cancellation wakes every member, but a member that leaves the region later wakes nobody.
NOINLINE bool progress_await_slowly(struct member *member, const _Atomic uint64_t *word,
                                    uint64_t mask, uint64_t value) {
    struct waiter *waiter = &member_thread(member)->waiter;
    struct parked parked = {.address = word, .waiter = waiter, .mask = mask, .value = value};
    struct waiting wait = wait_begin(waiter);
    wait.threads_ahead = member_team_size(member) - 1;
    while (!is_reached(&parked)) {
        if (!wait.polls_left && load_seq_cst(&member->team->cancellation.region)) {
            wait_nap(waiter, NAP_WHEN_CANCELLED);
            break;
        }
        if (wait.announced) {
            sleep_in_queue(&wait, &parked);
        } else {
            wait_pause(&wait);
        }
    }
    wait_end(&wait);
    return is_reached(&parked);
}

// Wakes only those that can go on.
NOINLINE void progress_wake(const _Atomic uint64_t *word) {
    struct parking_lot *lot = parking_lot_of(word);
    os_mutex_lock(&lot->mutex);
    for (struct parked *parked = lot->first, *next; parked; parked = next) {
        next = parked->next;
        if (parked->address == word && is_reached(parked)) parking_release(lot, parked, true);
    }
    os_mutex_unlock(&lot->mutex);
}
