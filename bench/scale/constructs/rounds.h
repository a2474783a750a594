// Timing for the rows. They run under the model, and on real CPUs to calibrate it.
#pragma once

#include "harness.h"

enum { WARM_ROUNDS = 2 };

// Under the model these also bound the span whose transfers and system calls are counted.
int64_t stopwatch_start(void);
double stopwatch_stop(int64_t start, long operations);

// Keeps the thread busy for this long. The model does it without emulating anything.
void compute(long ns);

// A round is a few constructs that end in a barrier. One team runs `count` of them, after
// WARM_ROUNDS that are not timed. Returns the time of one of the round's `operations`.
double time_team_rounds(void (*round)(int threads), long count, long operations);

// The same for rounds that open their own regions.
double time_serial_rounds(void (*round)(int threads), long count);

// Checks that the rounds each added `each` to the threads' tallies.
#define REQUIRE_TALLIES(count, each)                                                               \
    REQUIRE(collect_tallies().total == ((count) + WARM_ROUNDS) * (each))
