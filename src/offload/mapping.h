// OpenMP's mapping rules. Each function makes one pass over an operation's items, which no other
// thread's pass interrupts, and plans the copies that follow from it.
#pragma once

#include "offload/operation.h"

void mapping_enter(struct operation *operation);
void mapping_exit(struct operation *operation);
void mapping_update(struct operation *operation);

// Unmaps just what mapping_enter found or made.
void mapping_exit_kernel(struct operation *operation);

// Plans to copy back what mapping_enter made, before the kernel has been waited for. That saves
// a region such as a reduction a second wait. It needs no lock.
void mapping_copy_back_early(struct operation *operation);
