// Looking at this process from outside the runtime: its children, threads, CPUs and memory.
#pragma once

#include <sys/types.h>

#include "support.h"

// Runs `body` in a forked child, which ends with _exit(0) if the body returns.
#define CHECK_IN_CHILD(body) CHECK_EQ(status_of_child(body), 0)
int status_of_child(void (*body)(void));

// Replaces this process with a fresh one that runs the named SCENARIO.
_Noreturn void become_scenario(const char *name);

// A figure of /proc/self/status, such as "VmRSS" in KiB.
long process_figure(const char *name);

// These return once it is so, however long that takes; the harness ends a case that hangs.
void await_thread_count(int threads);
void await_other_threads_asleep(void);

int allowed_cpus(void);
void confine_to_one_cpu(void);

int count_lines(const char *text);
