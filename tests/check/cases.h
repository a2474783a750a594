// `PROGRAM NAME wrong` runs a case with its misuse, and `PROGRAM NAME right` its correct twin.
// A comment `@name` marks a line that test_check.py expects in a report.
#pragma once

#include <omp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#define CASE(name)                                                                                 \
    __attribute__((visibility("default"))) void name(bool wrong);                                  \
    void name(__attribute__((unused)) bool wrong)

#define OUTLINE __attribute__((noinline)) static

// Something that the compiler must keep where it is.
void work(void);

// Orders threads by a means that the checker cannot see.
void await_step(int step);
void take_step(void);

static inline bool is_primary(void) { return omp_get_thread_num() == 0; }
