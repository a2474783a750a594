// A team's barrier, and the constructs that are built on it.
#pragma once

#include "core/thread.h"

// Waits for the team and for all its tasks. Returns false if the region is cancelled.
bool team_barrier(struct thread *self, enum sync_kind kind, const void *caller);

// Whether this thread is the one to run a single construct.
bool single_begin(struct member *member, bool has_no_end, const void *caller);

// A barrier that hands every thread the pointer that one of them gave; the others give NULL.
// Another barrier must follow before the next. Returns NULL if the region is cancelled.
void *team_broadcast(struct thread *self, void *data, const void *caller);
