// What happens in the last span of the benchmark's stopwatch, summed over all threads.
#pragma once

#include <stdbool.h>

#include "machine.h"

// An instruction of the program.
struct site {
    uint64_t address;
    bool atomic;
    long transfers;
    picoseconds waited; // For those transfers, with the time in their lines' queues.
    struct site *next;  // Among those that have made a transfer.
};

// If the stopwatch does not start within machine.round_limit, the run ends with a lower bound.
void counts_begin_trial(long operations);
void counts_start(void);
void counts_stop(long operations);
void count_transfer(struct site *site, enum distance distance, picoseconds waited);
void count_system_call(void);

// Prints the counts for one operation, as lines of a name and values.
void counts_report(void);
