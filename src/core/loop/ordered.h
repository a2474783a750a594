// Ordered regions. The turn passes from each chunk to the next, since one thread runs a chunk.
#pragma once

#include "core/thread.h"

// Call the first before the loop takes its workshare.
void ordered_begin_loop(struct member *member);
void ordered_end_loop(struct member *member);

// For a chunk whose ticket is set.
static inline void ordered_begin_chunk(struct turn *turn, uint64_t iterations) {
    turn->iterations = iterations;
    turn->regions = 0;
    turn->owed = true;
}

// Passes the turn on, after waiting for it if no ordered region did.
void ordered_finish_chunk(struct member *member);

void ordered_enter(struct member *member, const void *caller);
void ordered_leave(struct member *member, const void *caller);
