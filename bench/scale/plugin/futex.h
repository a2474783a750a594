// Sleeping and waking in virtual time, for the running thread.
#pragma once

#include "machine.h"

// These return what the system call does.
int futex_wait(uint32_t *word, uint32_t value, picoseconds deadline);
int futex_wake(uint32_t *word, uint32_t most);

void futex_sleep_until(picoseconds deadline);
