// A simulated machine for the governor. It has its own clock, so no case depends on real time.
#pragma once

#include "core/governor.h"
#include "os/clock.h"

struct machine {
    unsigned cpus, team;
    unsigned busy_programs;
    bool hides_load;    // As in a container that has only a part of the machine.
    int64_t work_ns;    // Of one step, for all members together.
    int64_t meeting_ns; // What a step costs besides, on more than one kernel thread.
};

// A team on that machine, which the case may change between runs.
struct simulation {
    struct machine machine;
    struct governor governor;
    int64_t now, ready_ns;
};

struct run {
    int64_t percent_of_best; // Its time, against the best number of threads at each step.
    unsigned trials;
    unsigned threads; // On which it has settled.
};

struct run simulate(struct simulation *simulation, int64_t duration);
