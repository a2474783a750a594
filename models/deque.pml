/* The deque (src/base/deque.h). Its owner pushes and pops, and outgrows a ring of two items, while
 * two thieves each try twice. Positions start at 1, so that `bottom - 1` fits a byte.
 *
 * Holds: each item is taken exactly once.
 * BUG_PLAIN_POP: the owner lowers `bottom` with a store that its load of `top` may pass.
 */

#define THREADS 1 /* Thieves make no plain stores, so they use `memory` itself. */
#define WORDS 9
#define TOP 0
#define BOTTOM 1
#define RING 2
#define SLOT(ring, position) (ring == 0 -> 3 + (position) % 2 : 5 + (position) % 4)
#include "memory.pml"

#define ITEMS 4
bool taken[ITEMS + 1];

inline take() {
    d_step { assert(item > 0 && !taken[item]); taken[item] = true }
}

inline claim() {
    if
    :: d_step { memory[TOP] == position; memory[TOP]++ }; take()
    :: memory[TOP] != position
    fi
}

inline push(value) {
    position = load(BOTTOM);
    top = load(TOP);
    if
    :: ring == 0 && position - top >= 2 ->
        top = load(TOP);
        do
        :: top < position ->
            item = load(SLOT(0, top));
            store(SLOT(1, top), item);
            top++
        :: else -> break
        od;
        ring = 1;
        store(RING, 1)
    :: else
    fi;
    store(SLOT(ring, position), value);
    store(BOTTOM, position + 1)
}

inline pop() {
    position = load(BOTTOM) - 1;
    if
    :: position >= load(TOP) ->
        item = load(SLOT(ring, position));
#ifdef BUG_PLAIN_POP
        store(BOTTOM, position);
#else
        store_seq_cst(BOTTOM, position);
#endif
        top = load(TOP);
        if
        :: top < position -> take()
        :: top == position -> fence; claim(); store(BOTTOM, position + 1)
        :: top > position -> store(BOTTOM, position + 1)
        fi
    :: else
    fi
}

proctype owner(byte me) {
    byte position, top, item, ring;
    push(1); push(2); push(3);
    pop();
    push(4);
    pop(); pop(); pop()
}

proctype thief() {
    byte position, item, ring, attempt;
    for (attempt : 1 .. 2) {
        position = memory[TOP];
        if
        :: memory[BOTTOM] > position ->
            ring = memory[RING];
            item = memory[SLOT(ring, position)];
            if
            :: item > 0 -> claim()
            :: else
            fi
        :: else
        fi;
        d_step { position = 0; item = 0; ring = 0 }
    }
}

init {
    atomic {
        memory[TOP] = 1;
        memory[BOTTOM] = 1;
        run drain(0); run owner(0); run thief(); run thief()
    }
    _nr_pr == 2;
    assert(taken[1] && taken[2] && taken[3] && taken[4])
}
