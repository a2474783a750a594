// Ordered regions. The turn passes from each chunk to the next, since one thread runs a chunk.
#pragma once

#include "core/thread.h"

static inline void ordered_begin_chunk(struct loop *loop, uint64_t begin, uint64_t end) {
    loop->turn = (struct turn){begin, end, .owed = true, .passing = loop->turn.passing};
}

// Passes the turn on, after waiting for it if no ordered region did.
void ordered_finish_chunk(struct member *member);

void ordered_enter(struct member *member, const void *caller);
void ordered_leave(struct member *member, const void *caller);
