// Messages for the user: one line on standard error that starts with "heddle: ".
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

// Output that the user asked for, such as a verbose report.
void inform(const char *format, ...) PRINTF_LIKE;

// Something was refused or replaced, and the program goes on.
void warn_user(const char *format, ...) PRINTF_LIKE __attribute__((cold));

// The program cannot go on correctly: ends it with status 1.
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE __attribute__((cold));

// Whether warn_user prints (KMP_WARNINGS, kmp_set_warnings_off).
void warnings_enable(bool enabled);

#define WARN_ONCE(...)                                                                             \
    do {                                                                                           \
        static _Atomic bool warned;                                                                \
        if (!warned && !__atomic_test_and_set((void *)&warned, __ATOMIC_RELAXED))                  \
            warn_user(__VA_ARGS__);                                                                \
    } while (0)
