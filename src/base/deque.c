#include "base/deque.h"

#include "base/alloc.h"

enum { FIRST_CAPACITY = 512 };

COLD struct deque_ring *deque_grow(struct deque *deque) {
    struct deque_ring *old = load_relaxed(&deque->ring);
    int64_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    struct deque_ring *ring =
        allocate_lines(sizeof *ring + capacity * sizeof *ring->items, "a queue of tasks");
    ring->older = old;
    ring->mask = capacity - 1;
    for (int64_t i = load_relaxed(&deque->top); old && i < deque_bottom(deque); i++)
        store_relaxed(&ring->items[i & ring->mask], load_relaxed(&old->items[i & old->mask]));
    store_release(&deque->ring, ring); // For deque_peek.
    return ring;
}
