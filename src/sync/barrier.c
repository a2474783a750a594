#include "sync/barrier.h"

static bool await_unless_reached(struct seat *seat, await_epoch *await,
                                 const _Atomic uint64_t *word) {
    return epoch_reached(word, seat->epoch) || await(seat, word, seat->epoch);
}

// Tells the parent that this subtree has arrived, and waits for its answer.
static bool report(struct seat *seat, await_epoch *await) {
    if (!seat->parent) return true;
    chaos_point();
    store_seq_cst(&seat->arrived, seat->epoch);
    seat_wake(seat->parent);
    return await_unless_reached(seat, await, &seat->parent->released);
}

static void release_children(struct seat *seat) {
    if (!seat->child_count) return;
    chaos_point();
    store_seq_cst(&seat->released, seat->epoch);
    for (unsigned i = 0; i < seat->child_count; i++) seat_wake(seat->children[i]);
}

bool barrier_tree(struct seat *seat, await_epoch *await) {
    seat->epoch++;
    // The children's lines are fetched side by side, instead of one after the other.
    for (unsigned i = 0; i < seat->child_count; i++)
        __builtin_prefetch(&seat->children[i]->arrived);
    for (unsigned i = 0; i < seat->child_count; i++)
        if (!await_unless_reached(seat, await, &seat->children[i]->arrived)) return false;
    if (!report(seat, await)) return false;
    release_children(seat);
    return true;
}

void barrier_link(struct seat **seats, unsigned count, const uint16_t parents[],
                  struct seat **links) {
    for (unsigned i = 0; i < count; i++) {
        struct seat *seat = seats[i];
        seat->all = seats;
        seat->link_count = 0;
        seat->parent = i ? seats[parents[i]] : NULL;
        if (i) seat->parent->link_count++;
    }
    for (unsigned i = 0; i < count; i++) {
        struct seat *seat = seats[i];
        seat->children = links;
        links += seat->link_count;
        seat->link_count = 0;
        if (i) seat->parent->children[seat->parent->link_count++] = seat;
    }
}

void seat_resize(struct seat *seat, unsigned size, struct exchange *exchange) {
    unsigned count = 0;
    while (count < seat->link_count && seat->children[count]->number < size) count++;
    seat->size = size;
    seat->child_count = count;
    seat->exchange = size <= EXCHANGE_SEATS ? exchange : NULL;
}
