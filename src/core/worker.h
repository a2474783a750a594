// The threads that the runtime starts. Each serves one team, under one number.
#pragma once

#include "core/thread.h"

// Starts workers until the team has `size` members, or the system refuses. Each goes to its place
// in `placements`, if there are any.
void workers_start(struct team *team, unsigned size, const struct placement placements[]);

// Ends all of a team's workers, and waits for that.
void workers_stop(struct team *team);
void worker_free(struct member *member);

// The stack of workers that start from now on.
size_t worker_stack_size(void);
void worker_set_stack_size(size_t size);

// Hands `work` to an idle worker. Follow it with a seq_cst fence and waiter_wake.
static inline void worker_post(struct member *worker, const struct work *work) {
    worker->launch.work = *work;
    chaos_point();
    store_release(&worker->launch.go, load_relaxed(&worker->launch.go) + 1);
}
