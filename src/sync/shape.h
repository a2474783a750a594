// The shape of a team's tree, which carries its launch, barriers, reductions and join.
#pragma once

#include "topo/placement.h"

// Writes each thread's parent. Thread 0 is the root, and `parent[i] < i` for the others.
// `team` is NULL when the threads are not bound. SHAPE_AUTO chooses from size and placement.
void shape_parents(enum barrier_shape shape, unsigned size, const struct placement team[],
                   uint16_t parent[]);

// The two steps of shape_parents, apart so that bench/model can try other choices.
struct shape {
    enum barrier_shape form; // Not SHAPE_AUTO.
    unsigned radix;          // At least 2. The linear form has none.
};
struct shape shape_choose(enum barrier_shape wanted, unsigned size, const struct placement team[]);
void shape_build(struct shape shape, unsigned size, const struct placement team[],
                 uint16_t parent[]);
