// Replaces the C library's allocator and pthread_create with ones that fail on request.
//
// FAULT in the environment is "KIND NUMBER REPEAT": the call of that kind (m for memory, t for a
// thread) with that number, counted from 1 at the start of the process, fails. If REPEAT is 1, so
// does each later one.
#pragma once

#include <stdbool.h>

bool fault_was_injected(void);
