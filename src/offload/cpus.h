// A new thread inherits its creator's CPUs, which may be the one of a busy, bound thread. The
// library's threads and the driver's are to have those with which the process started.
#pragma once

#include <sched.h>

// Gives the calling thread those CPUs, and returns the ones that it had. If the system refuses, the
// thread stays where it is.
cpu_set_t cpus_widen(void);
void cpus_restore(const cpu_set_t *previous);

// The calling thread has those CPUs to the end of the block.
#define WITH_ALL_CPUS()                                                                            \
    __attribute__((cleanup(cpus_restore))) const cpu_set_t previous_cpus = cpus_widen()
