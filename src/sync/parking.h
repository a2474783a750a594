// Queues of the threads that sleep on an address, for words that have no room for a queue of their
// own: locks, and the progress of ordered loops. Addresses share a fixed number of lots.
#pragma once

#include "os/mutex.h"
#include "sync/wait.h"

// One sleeper. It lies on that thread's stack.
struct parked {
    struct parked *next;
    const void *address;
    struct waiter *waiter;
    uint64_t mask, value;     // What it waits for. The user of the lot decides what they mean.
    _Atomic uint32_t verdict; // 0 until it is taken out of the queue.
};

struct parking_lot {
    LINE_ALIGNED _Atomic unsigned count; // Written under the mutex, as is all the rest.
    struct os_mutex mutex;
    struct parked *first, *last;
    int64_t next_hand_over_ns; // See lock.c.
};

enum { PARKING_BITS = 7 };
extern struct parking_lot parking_lots[1 << PARKING_BITS];

static inline struct parking_lot *parking_lot_of(const void *address) {
    return &parking_lots[(uintptr_t)address * 0x9e3779b97f4a7c15U >> (64 - PARKING_BITS)];
}

// The caller of these three holds the lot's mutex. The first is sequentially consistent.
void parking_add(struct parking_lot *lot, struct parked *parked, bool at_front);
void parking_remove(struct parking_lot *lot, struct parked *parked);
// Removes a sleeper, gives it a verdict that is not 0, and wakes it.
void parking_release(struct parking_lot *lot, struct parked *parked, uint32_t verdict);

// In the child of a fork, where the sleepers are gone.
void parking_forget(void);
