// Doacross loops: an iteration of a nest waits for named earlier ones.
#pragma once

#include "core/loop/loop.h"

struct dimension {
    uint64_t count;
    int64_t first, step; // For the front end.
};

// Call it before loop_begin. With a schedule, one thread runs each iteration of the first
// dimension whole and in order, which needs less memory.
void doacross_begin(struct member *member, unsigned rank, const struct dimension dimensions[],
                    const struct schedule *schedule);
void doacross_end(struct member *member);

// The dimensions of the member's doacross loop; NULL in a team of one, where nothing waits.
const struct dimension *doacross_dimensions(const struct member *member, unsigned *rank);

// `iteration` is numbered from 0 in each dimension. One outside the nest is not waited for.
void doacross_wait(struct member *member, const uint64_t iteration[], const void *caller);
void doacross_post(struct member *member, const uint64_t iteration[], const void *caller);
