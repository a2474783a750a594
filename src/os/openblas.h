// OpenBLAS's hook for running its jobs on someone else's threads. docs/openblas.md has the rules
// that its source sets.
#pragma once

#include <stdbool.h>

// One call into OpenBLAS, cut into jobs. They may spin on each other, so each needs a thread of its
// own.
struct openblas_call;

// Runs jobs 0 to `jobs` - 1 with openblas_run_job, or runs none and returns false, which leaves
// them to OpenBLAS's own threads. Only one thread at a time is in it.
typedef bool openblas_runner(const struct openblas_call *call, unsigned jobs);

void openblas_run_job(const struct openblas_call *call, unsigned job);

// Gives the runner to each suitable OpenBLAS that has been loaded since the last call. It takes no
// lock and makes no system call.
void openblas_attach(openblas_runner *wanted);

// An address that is the same for calls whose jobs wait for each other in the same way, if at all.
const void *openblas_kind_of(const struct openblas_call *call);
