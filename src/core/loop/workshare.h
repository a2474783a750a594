// State that the members of a team share for one construct.
#pragma once

#include "core/thread.h"

// Zero at first. It is good until the member asks for another, or for scratch memory.
struct workshare {
    LINE_ALIGNED _Atomic uint64_t next; // The chunks handed out; in a guided loop, the claims.
    _Atomic uint64_t turn;              // The ticket of the chunk whose ordered regions may run.
    _Atomic uint64_t scratch_stage;
    struct scratch *scratch;
};

struct scratch {
    void *memory; // Zeroed.
    struct scratch *next;
    char padding[CACHE_LINE]; // Members read `memory` all the time, while others finish.
    _Atomic unsigned users;
};

// Every member makes the same calls in the same order, but none waits for another to come.
struct workshare *workshare_next(struct member *member);
struct scratch *scratch_acquire(struct member *member, size_t size, size_t alignment);

// The last member to release it frees it. `*held` may be NULL, and is so afterwards.
void scratch_release(struct member *member, struct scratch **held);

// Between regions: frees everything, including what cancelled members left.
void workshares_clear(struct workshares *workshares);
