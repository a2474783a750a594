// Cache coherence: what the running thread's memory accesses cost it.
#pragma once

#include <stdint.h>

#include "counts.h"

enum access { LOAD, STORE, ATOMIC };

void caches_start(void);
void caches_access(uint64_t address, enum access access, struct site *site);

// Waits for the thread's stores, as a fence does.
void caches_fence(void);
