// Tells ThreadSanitizer, where the program has it, what race detectors built on OMPT leave out:
// the start and end of a league, the waits of a doacross loop, and the reuse of tasks' memory.
#pragma once

#include "base/compiler.h"

// Before any of the others.
void sanitizer_find(void);

void sanitizer_acquire(const void *address);
void sanitizer_release(const void *address);

// It cannot be made to forget the last use of a block, so it is told to ignore the memory.
void sanitizer_ignore(const void *address, size_t size);

// An address that stands for one iteration of a team's loop. Iterations that share one can only
// hide a race.
const void *sanitizer_point(const void *team, const uint64_t iteration[], unsigned rank);
