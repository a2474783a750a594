// How the parts of a reduction, one from each thread, get into its result. Only clang's and flang's
// code asks; GCC's adds each part atomically by itself.
#pragma once

#include "core/thread.h"

typedef void combiner(void *into, void *from);

struct contribution {
    void *data;
    combiner *combine;
    bool has_atomic_form; // The caller has a cheap way to add it atomically.
    bool nowait;          // No barrier need follow.
};

enum reduction_duty {
    REDUCTION_TAKEN,  // Another thread has combined the part with its own.
    REDUCTION_PLAIN,  // The caller adds it, and then calls reduction_end.
    REDUCTION_ATOMIC, // The caller adds it atomically.
};

enum reduction_duty reduction_begin(struct thread *self, const struct contribution *own,
                                    const void *caller);
// It does nothing after the other duties.
void reduction_end(struct thread *self, const void *caller);
