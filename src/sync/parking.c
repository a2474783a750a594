#include "sync/parking.h"

#include <string.h>

struct parking_lot parking_lots[1 << PARKING_BITS];

void parking_add(struct parking_lot *lot, struct parked *parked, bool at_front) {
    store_relaxed(&parked->verdict, 0);
    parked->next = at_front ? lot->first : NULL;
    *(at_front || !lot->first ? &lot->first : &lot->last->next) = parked;
    if (!parked->next) lot->last = parked;
    add_seq_cst(&lot->count, 1);
}

void parking_remove(struct parking_lot *lot, struct parked *parked) {
    struct parked *before = NULL;
    for (struct parked *at = lot->first; at != parked; at = at->next) before = at;
    *(before ? &before->next : &lot->first) = parked->next;
    if (lot->last == parked) lot->last = before;
    sub_relaxed(&lot->count, 1);
}

void parking_release(struct parking_lot *lot, struct parked *parked, uint32_t verdict) {
    struct waiter *waiter = parked->waiter; // With its verdict the sleeper may leave at once.
    parking_remove(lot, parked);
    store_seq_cst(&parked->verdict, verdict);
    waiter_wake(waiter);
}

void parking_forget(void) { memset(parking_lots, 0, sizeof parking_lots); }
