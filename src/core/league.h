// Initial regions, each with a contention group of its own, and the leagues that they form.
#pragma once

#include "core/thread.h"

// The region around a thread of the program. Tools hear of it once they have started.
void first_region_open(struct thread *self);
void first_region_announce(struct thread *self);

// Makes the caller a new initial thread, as a target region on the host does. It is team 0 of 1;
// the caller may change that in `self->member->team->group`. The end waits for its tasks.
void initial_region_begin(struct thread *self, const struct icvs *icvs);
void initial_region_end(struct thread *self);

// The clauses of a teams construct. 0 stands for one that is not given.
struct league_clauses {
    unsigned num_teams, thread_limit;
    bool in_turn; // As in libgomp: the calling thread runs one team after the other.
};

// Runs `work` in each team of a league.
void league_run(struct thread *self, struct league_clauses clauses, const struct work *work,
                const void *caller);

// nteams-var and teams-thread-limit-var of the host; 0 when unset.
unsigned league_num_teams(void);
void league_set_num_teams(unsigned num_teams);
unsigned league_thread_limit(void);
void league_set_thread_limit(unsigned limit);
