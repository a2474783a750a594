// Monotonic time, read without a system call.
#pragma once

#include <stdint.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND };

int64_t clock_ns(void);

// The smallest step that the clock can show.
int64_t clock_tick_ns(void);

// A signal may cut the sleep short.
void os_sleep_ns(int64_t duration);
