// Runs the jobs of an OpenBLAS that has threads of its own on the workers, so that two pools do not
// spin against each other.
#pragma once

#include "core/thread.h"

void blas_look_for_libraries(void);

// For the end of a team's region. The library may be loaded at any time, and looking takes some
// microseconds, so it is done after the team's 2nd, 4th, 8th ... region, and then at a fixed
// period.
static inline void blas_after_region(uint64_t region) {
    enum { PERIOD = 4096 };
    if (unlikely((region & (region - 1) & (PERIOD - 1)) == 0) && region > 1)
        blas_look_for_libraries();
}
