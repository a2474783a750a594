// The shape of a team's tree, which carries its launch, barriers, reductions and join.
#pragma once

#include "topo/placement.h"

// Writes each thread's parent. Thread 0 is the root, and `parent[i] < i` for the others.
// `team` is NULL when it is not known where they run.
// SHAPE_AUTO chooses from size and placement.
void shape_parents(enum barrier_shape shape, unsigned size, const struct placement team[],
                   uint16_t parent[]);
