// A crew is the threads of one team, for the purpose of folding them (sync/fiber.h). Its *leader*,
// the primary thread, makes a plan that puts them on fewer kernel threads. Anybody may dissolve it.
#pragma once

#include "sync/fiber.h"

enum crew_state { CREW_OPEN, CREW_CHANGING, CREW_FOLDED };

struct crew {
    // The leader writes these while the crew is changing.
    struct fiber *leader;
    uint64_t digest; // The leader's os_thread_digest.
    bool sets_traps;
    _Atomic unsigned size, kernel_threads;
    _Atomic int64_t longest_step_ns; // For how long a kernel thread may run in one step.

    _Atomic int state;      // An enum crew_state.
    _Atomic bool ending;    // Somebody wants the plan dissolved, even if it is not complete yet.
    _Atomic bool refused;   // Some thread of it cannot be lent. The leader clears it.
    _Atomic unsigned steps; // The leader counts its regions and barriers here.
    // The region that is running, by its place in the program, or NULL. The leader writes it.
    _Atomic(const void *) site;
    _Atomic(const void *)
        troubled_site; // One that needed its kernel threads. The leader clears it.

    // See overseer.c.
    bool is_overseen;
    unsigned steps_seen, idle_ticks;
    struct crew *next_overseen;
};

static inline bool crew_is_folded(const struct crew *crew) {
    return load_relaxed(&crew->state) == CREW_FOLDED;
}

// For the leader, which is the first of the `size` fibers. Fails while any is still busy with an
// earlier plan, or if the overseer does not allow it.
bool crew_fold(struct crew *crew, struct fiber *(*fiber_at)(const void *team, unsigned number),
               const void *team, unsigned size, unsigned kernel_threads);

// These three are safe in a signal handler. The second also tells the leader that the running
// region was the cause, and the third that some thread was.
void crew_dissolve(struct crew *crew);
void crew_give_way(struct crew *crew);
void crew_refuse(struct crew *crew);

// Dissolves it, and waits until no fiber has a plan, whoever else is dissolving it too.
void crew_dissolve_fully(struct crew *crew);
