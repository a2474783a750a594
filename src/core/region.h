// Parallel regions.
//
//     struct team *team = region_form(self, &clauses, caller);
//     region_launch(self, team, &work);
//     work.invoke(self, &work);
//     region_end(self, caller);
//
// A repeated region takes no lock and allocates nothing. The launch goes down the team's tree and
// the join comes up it; after that a worker's only duty is to watch its launch line.
#pragma once

#include "core/thread.h"

// Chooses the team, and sets up all that its workers will read.
struct team *region_form(struct thread *self, const struct parallel_clauses *clauses,
                         const void *caller);

// Releases the workers, and begins the primary thread's implicit task. A team of one needs no work.
void region_launch(struct thread *self, struct team *team, struct work *work);

void region_end(struct thread *self, const void *caller);

static inline void region_run(struct thread *self, struct team *team, struct work *work,
                              const void *caller) {
    region_launch(self, team, work);
    work->invoke(self, work);
    region_end(self, caller);
}

// What a region inherits.
struct surroundings {
    struct icvs icvs;
    struct contention_group *group; // NULL for an initial region, which has its own.
    unsigned level, active_level;
    bool is_league, is_governed;
};

// The part of region_form that leagues and initial regions share with it.
struct team *region_take_team(struct thread *self, unsigned size, enum bind_policy policy,
                              bool as_libgomp);
// A team of one whose thread stays where it is. One that is not yet bound stays so.
struct team *region_take_staying_team(struct thread *self);
void region_describe(struct thread *self, struct team *team, const struct surroundings *around);

// What every member does around its implicit task, with its children in the tree.
void member_enter(struct thread *self, struct member *member, struct work *work, uint64_t ticket);
void member_leave(struct thread *self, const void *caller);
