// Random delays at the runtime's hand-offs, in a test build made with -DHEDDLE_CHAOS.
#pragma once

#ifdef HEDDLE_CHAOS

#include <sched.h>
#include <stdint.h>
#include <time.h>

#include "base/cpu.h"

// A random number below `limit`, which is 0 in the product.
static inline unsigned chaos_below(unsigned limit) {
    static _Thread_local uint64_t state;
    if (!state) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        state = (uintptr_t)&state ^ (uint64_t)now.tv_nsec;
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) * limit >> 32;
}

static inline void chaos_point(void) {
    unsigned draw = chaos_below(1024);
    if (draw == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    } else if (draw < 8) {
        sched_yield();
    } else if (draw < 128) {
        for (unsigned i = 0; i < draw / 4; i++) cpu_relax();
    }
}

#else

static inline unsigned chaos_below(unsigned limit) { return limit * 0; }
static inline void chaos_point(void) {}

#endif
