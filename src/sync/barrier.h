// The barrier engine. Threads count the barriers that they have reached, and publish that count,
// which is called an epoch. Epochs only grow and have 64 bits, so nothing is ever reset, and the
// word of a thread that has sat some regions out is merely behind.
//
// A small team exchanges epochs on one cache line, which is one hand-off. A larger one gathers up
// a tree and releases down it; sync/shape.h gives the trees. Every epoch is written with release
// and read with acquire order, along a path from each thread to each other.
//
// A parent has a lower number than its children. So the first n seats of a tree are a tree too, and
// a team changes its size without touching the links.
#pragma once

#include "sync/wait.h"

enum { EXCHANGE_SEATS = 8 };

struct exchange {
    _Atomic uint64_t epochs[EXCHANGE_SEATS]; // Each thread writes its own.
};

// One thread's position in a team's barrier.
struct seat {
    // The primary thread writes these, while no thread of the team is in a barrier.
    unsigned number;
    unsigned link_count; // Its children in the largest team.
    struct seat *parent;
    struct seat **children; // In rising order.
    struct seat **all;
    _Atomic(struct waiter *) waiter; // Of the thread that has the seat, or that had it last.

    // Owner only.
    _Alignas(CACHE_LINE) unsigned size;
    unsigned child_count;      // In a team of that size.
    struct exchange *exchange; // NULL when barriers use the tree.
    uint64_t epoch;

    LINE_ALIGNED _Atomic uint64_t arrived;  // The owner writes this, for its parent.
    LINE_ALIGNED _Atomic uint64_t released; // The owner writes this, for its children.
};

static inline bool seat_wake(const struct seat *seat) {
    return waiter_wake(load_seq_cst(&seat->waiter));
}

static inline bool epoch_reached(const _Atomic uint64_t *word, uint64_t epoch) {
    return load_acquire(word) >= epoch;
}

// The epoch of the next barrier that the owner will reach.
static inline uint64_t seat_next_epoch(const struct seat *seat) { return seat->epoch + 1; }

// For a thread that awaits `word`: a word that reaches the same epoch before any teammate leaves.
static inline const _Atomic uint64_t *barrier_gate(const struct seat *seat,
                                                   const _Atomic uint64_t *word) {
    return seat->exchange ? word : &seat->all[0]->released;
}

// The caller's way to wait until epoch_reached. It returns false to abandon the barrier.
typedef bool await_epoch(struct seat *seat, const _Atomic uint64_t *word, uint64_t epoch);

static ALWAYS_INLINE bool barrier_exchange(struct seat *seat, await_epoch *await) {
    uint64_t epoch = ++seat->epoch;
    _Atomic uint64_t *epochs = seat->exchange->epochs;
    chaos_point();
    // With the loads below in one total order, the last to arrive sees that it is, and wakes.
    store_seq_cst(&epochs[seat->number], epoch);
    unsigned next = 0;
    while (next < seat->size && load_seq_cst(&epochs[next]) >= epoch) next++;
    if (next == seat->size) {
        for (unsigned i = 0; i < seat->size; i++) seat_wake(seat->all[i]);
        return true;
    }
    for (; next < seat->size; next++)
        if (!epoch_reached(&epochs[next], epoch) && !await(seat, &epochs[next], epoch))
            return false;
    return true;
}

bool barrier_tree(struct seat *seat, await_epoch *await);

// Links `count` seats into the tree that `parents` describes. `links` has room for `count`
// pointers. Each owner then calls seat_resize before it next uses the tree.
void barrier_link(struct seat **seats, unsigned count, const uint16_t parents[],
                  struct seat **links);

// For the owner. `exchange` is NULL if barriers must use the tree.
void seat_resize(struct seat *seat, unsigned size, struct exchange *exchange);
