// A work-stealing deque (Chase and Lev). Its owner pushes and pops at the bottom; thieves take
// from the top. A zeroed one is empty.
//
// The items are those at [top, bottom). `top` only grows, and only by compare-and-swap, so whoever
// moves it past an item has that item. The owner pops by lowering `bottom` and then reading `top`;
// a thief reads `top` and then `bottom`. All four are sequentially consistent, so when both go for
// one item at least one sees the other, and then they settle it on `top`.
#pragma once

#include "base/atomic.h"
#include "base/chaos.h"
#include "base/compiler.h"

struct deque_ring {
    struct deque_ring *older; // Thieves may still read outgrown rings, so they are kept.
    int64_t mask;
    _Atomic(void *) items[];
};

struct deque {
    _Atomic int64_t top;               // Thieves, and the owner for the last item.
    _Atomic int64_t bottom;            // Owner.
    _Atomic(struct deque_ring *) ring; // Owner.
};

struct deque_ring *deque_grow(struct deque *deque);

// For the owner. Thieves may have made the size smaller already.
static inline int64_t deque_bottom(const struct deque *deque) {
    return load_relaxed(&deque->bottom);
}
static inline int64_t deque_size(const struct deque *deque) {
    return deque_bottom(deque) - load_relaxed(&deque->top);
}

// For anybody.
static inline bool deque_is_empty(const struct deque *deque) {
    int64_t top = load_seq_cst(&deque->top);
    return load_seq_cst(&deque->bottom) <= top;
}

// Returns how many items were there before. The push is sequentially consistent, so the owner can
// next ask whether anybody has to be told of it.
static inline int64_t deque_push(struct deque *deque, void *item) {
    int64_t bottom = deque_bottom(deque);
    // Acquire: the thief that took a slot's last item has read it.
    int64_t size = bottom - load_acquire(&deque->top);
    struct deque_ring *ring = load_relaxed(&deque->ring);
    if (unlikely(!ring || size > ring->mask)) ring = deque_grow(deque);
    store_relaxed(&ring->items[bottom & ring->mask], item);
    store_seq_cst(&deque->bottom, bottom + 1);
    return size;
}

// The newest item, if its position is `mark` or above.
static inline void *deque_pop(struct deque *deque, int64_t mark) {
    int64_t position = deque_bottom(deque) - 1;
    if (position < mark || position < load_relaxed(&deque->top)) return NULL;
    struct deque_ring *ring = load_relaxed(&deque->ring);
    void *item = load_relaxed(&ring->items[position & ring->mask]);
    store_seq_cst(&deque->bottom, position);
    chaos_point();
    int64_t top = load_seq_cst(&deque->top);
    if (top < position) return item;
    if (top > position || !cas_seq_cst(&deque->top, &top, top + 1)) item = NULL;
    store_release(&deque->bottom, position + 1);
    return item;
}

// A thief looks at the oldest item, and then claims it by its position. Until the claim succeeds
// the item may be anybody's; once it has, the item was in the deque all the while.
static inline void *deque_peek(struct deque *deque, int64_t *position) {
    *position = load_seq_cst(&deque->top);
    if (load_seq_cst(&deque->bottom) <= *position) return NULL;
    struct deque_ring *ring = load_acquire(&deque->ring);
    return load_relaxed(&ring->items[*position & ring->mask]);
}

static inline bool deque_claim(struct deque *deque, int64_t position) {
    chaos_point();
    return cas_seq_cst(&deque->top, &position, position + 1);
}
