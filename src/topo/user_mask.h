// The masks with which a program binds its own threads: libomp's kmp_*affinity* routines, with
// their results. A mask is released with free(). Under KMP_AFFINITY=disabled the limit is 0 and
// those that return an int return -1.
#pragma once

#include "os/affinity.h"

unsigned user_mask_limit(void); // One more than the highest CPU number.
struct cpu_mask *user_mask_create(void);
int user_mask_add(struct cpu_mask *mask, int cpu);    // 0; -1 past the limit; -2 if not available.
int user_mask_remove(struct cpu_mask *mask, int cpu); // The same.
int user_mask_has(const struct cpu_mask *mask, int cpu); // 1 or 0; -1 past the limit.
int user_mask_read(struct cpu_mask *mask);       // Fills it from the calling thread; 0 or an errno.
int user_mask_bind(const struct cpu_mask *mask); // Binds the calling thread; 0 or an errno.
int user_mask_bind_initial(void);                // To the CPUs with which the process began.
