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

// How a thread's part of a reduction gets into the result.
enum reduction_duty {
    REDUCTION_TAKEN,  // Another thread has combined it with its own.
    REDUCTION_PLAIN,  // The caller adds it, and then calls reduction_end.
    REDUCTION_ATOMIC, // The caller adds it atomically.
};

// `atomic` says that the caller has a cheap atomic form.
enum reduction_duty reduction_begin(struct thread *self, void *data, combiner *combine, bool atomic,
                                    const void *caller);
// It does nothing after the other duties.
void reduction_end(struct thread *self, const void *caller);
