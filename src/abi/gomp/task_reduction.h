// GCC's task reductions. The compiler initializes and combines the private copies; the runtime
// gives each thread a zeroed block for them, and maps addresses into it.
#pragma once

#include "core/thread.h"

// For the innermost taskgroup.
void gomp_reduction_register(struct thread *self, uintptr_t *descriptor);

// For a worksharing construct: every member calls it, and all get the same blocks.
void gomp_workshare_reduction_begin(struct thread *self, uintptr_t *descriptor, const void *caller);
