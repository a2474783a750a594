// Random delays at the runtime's hand-offs, in a test build made with -DHEDDLE_CHAOS.
#pragma once

#ifdef HEDDLE_CHAOS

#include <sched.h>
#include <stdint.h>
#include <time.h>

#include "base/cpu.h"

static inline void chaos_point(void) {
    static _Thread_local uint64_t state;
    if (!state) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        state = (uintptr_t)&state ^ (uint64_t)now.tv_nsec;
    }
    state = state * 6364136223846793005U + 1442695040888963407U;
    unsigned draw = state >> 54;
    if (draw == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    } else if (draw < 8) {
        sched_yield();
    } else if (draw < 128) {
        for (unsigned i = 0; i < draw / 4; i++) cpu_relax();
    }
}

#else

static inline void chaos_point(void) {}

#endif
