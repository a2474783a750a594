// Where Microsoft's rules for the size of a team differ from those of OpenMP since 3.0.
#pragma once

#include "core/thread.h"

// The calling thread, with what any thread has set through Microsoft's routines in force.
struct thread *vcomp_thread(void);

// The regions of one thread that the caller is in, not counting those whose `if` clause was false.
// Microsoft takes them for active: omp_in_parallel is true, and what they hold is nested.
extern _Thread_local unsigned vcomp_lone_regions;
