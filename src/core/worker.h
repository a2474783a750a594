// Workers: the threads that the runtime starts.
//
// A worker has one *post* at a time, which is the member that it takes on when it is launched.
// The pool gives an idle worker a new post by writing the field and waking it. The worker then lets
// go of its old member, which no other worker may have before that.
#pragma once

#include "core/team.h"
#include "os/affinity.h"
#include "os/signals.h"
#include "os/threads.h"

// A ticket names a region: its number, the size of its team, and in the lowest bit that it is on.
enum { TICKET_BUSY = 1, TICKET_REGION_SHIFT = 16 };
static inline uint64_t ticket_make(uint64_t region, unsigned size) {
    return region << TICKET_REGION_SHIFT | size << 1 | TICKET_BUSY;
}
static inline uint64_t ticket_region(uint64_t ticket) { return ticket >> TICKET_REGION_SHIFT; }
static inline unsigned ticket_size(uint64_t ticket) { return (uint16_t)ticket >> 1; }

// A region reaches a worker, and its end comes back, on this one cache line.
struct launch {
    // The parent in the tree writes it after `work`. The worker clears it when its subtree is done.
    _Atomic uint64_t ticket;
    struct work work;
};
_Static_assert(sizeof(struct launch) == CACHE_LINE, "a launch is one line");

// What a thread gets from the one that starts it. A worker that passes to another of the program's
// threads takes these on again, as if that thread had started it.
struct inheritance {
    struct cpu_mask *cpus; // NULL when there is nothing to take on.
    struct os_signal_mask signals;
    int place;
};

struct worker {
    LINE_ALIGNED struct launch launch;
    // The pool writes these while the worker is idle, and the post last.
    _Atomic(struct member *) post; // Or no_thread's member while it has none, or NULL to end it.
    struct inheritance inheritance;
    os_thread handle;
    struct start *start; // Until it has started.
    unsigned start_index, start_end;
};

// Starts `count` workers, without posts, and returns how many it could. Those are in `workers`.
// They are for the members from `first_number` on, and go to their `placements` if there are any.
unsigned workers_start(struct thread *self, struct thread *workers[], unsigned count,
                       unsigned first_number, const struct placement placements[]);

// The stack of workers that start from now on.
size_t worker_stack_size(void);
void worker_set_stack_size(size_t size);
