// The modelled machine: its shape, what things cost on it, and which CPUs are in use.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int64_t picoseconds;
#define NEVER INT64_MAX
#define SECOND INT64_C(1000000000000)
enum { NANOSECOND = 1000, MICROSECOND = 1000 * NANOSECOND, MAX_CPUS = 256 };

static inline picoseconds later(picoseconds a, picoseconds b) { return a > b ? a : b; }
static inline picoseconds earlier(picoseconds a, picoseconds b) { return a < b ? a : b; }

enum distance { SAME_CACHE, OTHER_CACHE, OTHER_NODE, DISTANCES };

// The driver gives every field; machine.py says what each means.
extern struct machine {
    int64_t cpus, cpus_per_cache, cpus_per_node;
    int64_t seed; // For the order in which threads are given CPUs. With 0 it is the CPUs' own.
    picoseconds instruction, atomic, pause, clock, transfer[DISTANCES];
    picoseconds system_call, wake_call, wake_delay, start_call, start_delay;
    picoseconds round_limit; // For a benchmark's untimed round, or 0 for none.
} machine;

// Takes the plugin's arguments, each NAME=INTEGER.
void machine_configure(int count, char **arguments);

// A thread that starts or wakes takes a CPU: `last` if that is idle, or else the first of the least
// busy. A new thread gives -1.
int machine_take_cpu(int last);
void machine_leave_cpu(int cpu);

// Ends the run, and with it the emulator.
_Noreturn void model_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void *model_allocate(size_t size);
