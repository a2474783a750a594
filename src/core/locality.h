// Grouping a team's threads by the caches that they run in.
//
// Bound threads are where their places say. Unbound ones are wherever the kernel has put them, so
// on a machine with several last-level caches or NUMA nodes a large team *follows* them: each
// member notes its CPU at the start of a region and at every SURVEY_INTERVALth barrier, and when
// enough have moved the primary thread builds the tree and the rings of neighbours anew.
#pragma once

#include "core/thread.h"

enum { SURVEY_INTERVAL = 64 };

// Links a team whose members or places have changed. `placements` is NULL if it is not bound.
void locality_reset(struct team *team, const struct placement placements[]);

// Makes the rings of member_neighbour. `placements` may be NULL.
void locality_link_neighbours(struct team *team, const struct placement placements[]);

// For a member whose team follows its threads.
void locality_note(struct member *member);

// For the primary thread of a team that uses a tree, before it launches a region.
void locality_review(struct team *team);

// Each member of such a team calls these around every SURVEY_INTERVALth barrier.
void locality_before_barrier(struct member *member);
void locality_after_barrier(struct member *member);
