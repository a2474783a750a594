#include "sync/barrier.h"

static bool await_unless_reached(struct seat *seat, await_epoch *await,
                                 const _Atomic uint32_t *word) {
    return epoch_reached(word, seat->tree_epoch) || await(seat, word, seat->tree_epoch);
}

// Tells the parent that this subtree has arrived, and waits for its answer.
static bool report(struct seat *seat, await_epoch *await) {
    if (!seat->parent) return true;
    chaos_point();
    store_seq_cst(&seat->arrived, seat->tree_epoch);
    waiter_wake(&seat->parent->waiter);
    return await_unless_reached(seat, await, &seat->parent->released);
}

static void release_children(struct seat *seat) {
    if (!seat->child_count) return;
    chaos_point();
    store_seq_cst(&seat->released, seat->tree_epoch);
    for (unsigned i = 0; i < seat->child_count; i++) waiter_wake(&seat->children[i]->waiter);
}

// The children's lines are fetched side by side, instead of one after the other.
static void begin_gather(struct seat *seat) {
    seat->tree_epoch++;
    for (unsigned i = 0; i < seat->child_count; i++)
        __builtin_prefetch(&seat->children[i]->arrived);
}

bool barrier_tree(struct seat *seat, await_epoch *await) {
    begin_gather(seat);
    for (unsigned i = 0; i < seat->child_count; i++)
        if (!await_unless_reached(seat, await, &seat->children[i]->arrived)) return false;
    if (!report(seat, await)) return false;
    release_children(seat);
    return true;
}

void barrier_reduce(struct seat *seat, await_epoch *await, void *data, combiner *combine) {
    begin_gather(seat);
    for (unsigned i = 0; i < seat->child_count; i++) {
        await_unless_reached(seat, await, &seat->children[i]->arrived);
        combine(data, seat->children[i]->contribution);
    }
    release_children(seat);
    seat->contribution = data;
    report(seat, await);
}

void barrier_arrange(struct seat **seats, unsigned size, const uint16_t parents[],
                     struct seat **links, struct exchange *exchange) {
    for (unsigned i = 0; i < size; i++) {
        struct seat *seat = seats[i];
        seat->size = size;
        seat->all = seats;
        seat->exchange = exchange;
        seat->child_count = 0;
        seat->parent = i ? seats[parents[i]] : NULL;
        if (i) seat->parent->child_count++;
        seat->exchange_epoch = seat->tree_epoch = 0;
        store_relaxed(&seat->arrived, 0);
        store_relaxed(&seat->released, 0);
        if (exchange) store_relaxed(&exchange->epochs[i], 0);
    }
    for (unsigned i = 0; i < size; i++) {
        struct seat *seat = seats[i];
        seat->children = links;
        links += seat->child_count;
        seat->child_count = 0;
        if (i) seat->parent->children[seat->parent->child_count++] = seat;
    }
}
