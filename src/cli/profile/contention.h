// Watches, while the program runs, who else uses its CPUs.
//
// The program's threads know when they were starved, but not why. So the command looks at the
// machine several times a second, and blames the starving of each interval on those who ran then.
#pragma once

#include "base/compiler.h"

enum rival {
    RIVAL_PROCESSES, // Those without an OpenMP thread of this run, and a hypervisor.
    RIVAL_POOL,      // The other threads of the program's processes.
    RIVAL_TEAMS,     // OpenMP's own threads, where they outnumber the CPUs.
    RIVAL_QUOTA,
    RIVAL_NONE, // Some CPUs were idle.
    RIVALS,
};

// A library that keeps threads of its own, and the setting that stops it.
struct known_pool {
    const char *file, *name, *setting;
};

struct contention {
    int64_t observed;      // The wall time that these figures cover; 0 in a very short run.
    int64_t used[RIVALS];  // CPU time. For the quota, the time that it held threads back.
    double blame[RIVALS];  // In proportion.
    unsigned cpus;         // On which the program's threads may run.
    unsigned quota;        // In CPUs, rounded up; 0 for none.
    unsigned most_threads; // Of OpenMP, that ran in one interval.
    unsigned pool_threads;
    const struct known_pool *pool; // NULL if the program has no such library.
    struct watch *watch;
};

struct run;

// Looks if it is time to, and returns the time until the next look.
int64_t contention_look(struct run *run);
