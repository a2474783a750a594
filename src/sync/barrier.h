// The barrier engine. Threads count the barriers that they have reached, and publish that epoch;
// nothing is ever reset while a team runs. Teammates are never a whole barrier apart, so epochs
// are compared by their difference and may wrap.
//
// A small team exchanges epochs on one cache line, which is one hand-off. A larger one gathers up
// a tree and releases down it; sync/shape.h gives the trees. Every epoch is written with release
// and read with acquire order, along a path from each thread to each other.
#pragma once

#include "sync/wait.h"

enum { EXCHANGE_SEATS = 8 };

struct exchange {
    _Atomic uint32_t epochs[EXCHANGE_SEATS]; // Each thread writes its own.
};

// One thread's position in a team's barrier.
struct seat {
    // The primary thread writes these between regions.
    unsigned number, size;
    unsigned child_count;
    struct seat *parent;
    struct seat **children;
    struct seat **all;
    struct exchange *exchange; // NULL when barriers use the tree.
    // And the owner during regions. Reductions use the tree even where barriers do not.
    uint32_t exchange_epoch, tree_epoch;

    // The owner writes these, for its parent.
    LINE_ALIGNED _Atomic uint32_t arrived;
    void *contribution;
    // The owner writes this, for its children.
    LINE_ALIGNED _Atomic uint32_t released;

    LINE_ALIGNED struct waiter waiter;
};

static inline bool epoch_reached(const _Atomic uint32_t *word, uint32_t epoch) {
    return (int32_t)(load_acquire(word) - epoch) >= 0;
}

// The epoch of the next barrier that the owner will reach.
static inline uint32_t seat_next_epoch(const struct seat *seat) {
    return (seat->exchange ? seat->exchange_epoch : seat->tree_epoch) + 1;
}

// For a thread that awaits `word`: a word that reaches the same epoch before any teammate leaves.
static inline const _Atomic uint32_t *barrier_gate(const struct seat *seat,
                                                   const _Atomic uint32_t *word) {
    return seat->exchange ? word : &seat->all[0]->released;
}

// The caller's way to wait until epoch_reached. It returns false to abandon the barrier.
typedef bool await_epoch(struct seat *seat, const _Atomic uint32_t *word, uint32_t epoch);

typedef void combiner(void *into, void *from);

static ALWAYS_INLINE bool barrier_exchange(struct seat *seat, await_epoch *await) {
    uint32_t epoch = ++seat->exchange_epoch;
    _Atomic uint32_t *epochs = seat->exchange->epochs;
    chaos_point();
    // With the loads below in one total order, the last to arrive sees that it is, and wakes.
    store_seq_cst(&epochs[seat->number], epoch);
    unsigned next = 0;
    while (next < seat->size && (int32_t)(load_seq_cst(&epochs[next]) - epoch) >= 0) next++;
    if (next == seat->size) {
        for (unsigned i = 0; i < seat->size; i++) waiter_wake(&seat->all[i]->waiter);
        return true;
    }
    for (; next < seat->size; next++)
        if (!epoch_reached(&epochs[next], epoch) && !await(seat, &epochs[next], epoch))
            return false;
    return true;
}

bool barrier_tree(struct seat *seat, await_epoch *await);

// Combines every thread's `data` into the root's, in an order that the tree alone decides. It is
// no barrier: a thread leaves as soon as its parent has used its data.
void barrier_reduce(struct seat *seat, await_epoch *await, void *data, combiner *combine);

// Links `size` seats into the tree that `parents` describes, and starts their epochs afresh.
// `links` has room for `size` pointers. Nobody may be in a barrier.
void barrier_arrange(struct seat **seats, unsigned size, const uint16_t parents[],
                     struct seat **links, struct exchange *exchange);
