// What the combined constructs of GCC share with its plain parallel construct.
#pragma once

#include "core/region.h"

typedef void gomp_body(void *data);

// A region's `work` has the body as its function and the body's data as its first argument.
static inline void gomp_call_body(const struct work *work) {
    ((gomp_body *)work->function)(work->arguments[0].pointer);
}

// The low bits of `flags` are the proc_bind clause. This one is Heddle's own, for the old
// entry points that return to the program before the body.
enum { GOMP_PROGRAM_CALLS_BODY = 1 << 30 };

static inline struct team *gomp_form_team(struct thread *self, unsigned num_threads, unsigned flags,
                                          const void *caller) {
    if (unlikely(self->member->team->active_level >= GNU_ACTIVE_LEVELS)) num_threads = 1;
    return region_form(
        self,
        &(struct parallel_clauses){.num_threads = num_threads,
                                   .bind = flags & 7,
                                   .as_libgomp = true,
                                   .bind_is_inherited = true,
                                   .displays_on_stderr = true,
                                   .program_calls_body = flags & GOMP_PROGRAM_CALLS_BODY},
        caller);
}
