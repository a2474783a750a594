// Named benchmarks in one program. harness.c supplies main().
#pragma once

#include <omp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct benchmark {
    const char *name, *unit;
    long count, quick_count;      // The size of one sample: as measured, and in the smoke test.
    double (*sample)(long count); // Does the work once, checks it and returns the figure.
    struct benchmark *next;
};

void benchmark_register(struct benchmark *benchmark);

// Defines `double name(long count)` as a benchmark.
#define BENCHMARK(name, unit, usual_count, quick_count)                                            \
    static double name(long count);                                                                \
    __attribute__((constructor)) static void name##_register(void) {                               \
        static struct benchmark entry = {#name, unit, usual_count, quick_count, name, NULL};       \
        benchmark_register(&entry);                                                                \
    }                                                                                              \
    static double name(long count)

// A wrong result ends the program, so that no figure is reported for it.
#define REQUIRE(condition) ((condition) ? (void)0 : benchmark_fail(__FILE__, __LINE__, #condition))
_Noreturn void benchmark_fail(const char *file, int line, const char *condition);

// A remark to print with the figure. The last one counts.
void benchmark_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// A monotonic clock in nanoseconds, which does not depend on the runtime being measured.
int64_t now_ns(void);
static inline double ns_each(int64_t start, long count) {
    return (double)(now_ns() - start) / (double)count;
}
static inline double ms_since(int64_t start) { return ns_each(start, 1000 * 1000); }

// The body of an "empty" construct is `tally++`. It keeps the compiler from deleting the
// construct, shares no cache line, and proves afterwards that every body ran.
extern _Thread_local long tally;

struct tallies {
    long total, largest;
};

// Collects and clears the tallies of a team of the default size.
struct tallies collect_tallies(void);

// Each thread of a team runs `body(count)` after a barrier. Returns the time that the team took,
// divided by `count`.
double time_in_team(void (*body)(long count), long count);

// Zeroed memory; ends the program when there is none.
void *allocate(long count, size_t size);

// A bijection that scatters bits, for seeded inputs and for work that cannot be optimized away.
static inline uint64_t scramble(uint64_t x) {
    x = (x + 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
    return x ^ (x >> 32);
}

// Computes for a time in proportion to `steps`, about 2 ns each, and touches no memory.
static inline void work(long steps) {
    uint64_t state = (uint64_t)steps;
    for (long i = 0; i < steps; i++) state = scramble(state);
    __asm__ volatile("" : : "r"(state));
}
