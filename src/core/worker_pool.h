// The one pool of workers that all teams of the process draw on.
//
// The outermost team of each of the program's threads keeps its workers, so that threadprivate data
// lasts from one region to the next. Every other team only lends them: they stay at their posts
// when its region ends, which makes the next one cheap, but any team that needs workers may take
// them. A new thread is started only when no worker can be taken.
#pragma once

#include "core/thread.h"

// Takes the first `size` members into use. Fails if the team has too few workers.
bool pool_reserve(struct team *team, unsigned size);

// The same after a failure. Returns the size that the team can have. Only its first
// `member_count` members can get workers. `placements` is NULL if it is not bound.
unsigned pool_recruit(struct thread *self, struct team *team, unsigned size,
                      const struct placement placements[]);

// At the end of a region whose team does not keep its workers.
void pool_lend(struct team *team);

// Takes the workers of a list of teams that next_spare links, and recycles the teams.
void pool_take_back(struct team *list);

// The pool counts the program's own threads. When the last has ended, idle workers end too, or they
// would keep the process alive. Nobody waits for that, since they run the program's destructors.
void pool_thread_began(void);
void pool_thread_ended(struct thread *self);

// Ends every worker that no team keeps or uses, and waits for that.
void pool_end_idle_workers(void);

// In the child of a fork, which has no workers, and this many of the program's threads.
void pool_forget(unsigned initial_threads);
