// The entry points that a tool looks up.
#pragma once

#include <omp-tools.h>

// Values of a mutex callback's `impl`.
enum { MUTEX_IMPL_FUTEX = 1, MUTEX_IMPL_TURN };

// Learns what a signal handler could not. Returns the host's device number.
int inquiry_prepare(void);

ompt_interface_fn_t inquiry_lookup(const char *name);
uint64_t inquiry_unique_id(void);
