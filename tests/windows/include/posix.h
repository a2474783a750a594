// What tests/host/check.c uses of POSIX and Windows lacks. harness.c defines it.
#pragma once

#include <stdio.h>

#define flockfile _lock_file
#define alarm check_alarm

// Ends the process after so many seconds, or never for 0. Returns what was left of the last one.
unsigned check_alarm(unsigned seconds);

__attribute__((noreturn, format(printf, 2, 3))) void errx(int status, const char *format, ...);
