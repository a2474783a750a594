// How the system has shared out its CPUs to the calling thread. Each figure is a sum since the
// thread began, and times are in nanoseconds.
#pragma once

#include <stdint.h>

// The time that it has run. It costs a system call.
int64_t os_thread_run_time(void);

// How often it has gone to sleep. It costs a system call.
int64_t os_thread_sleeps(void);

// The time that it was ready to run and had no CPU, or 0 if the system does not count that. It
// costs some microseconds.
int64_t os_thread_ready_time(void);

// The same for the thread with this os_thread_id, or for the caller if that is 0.
int64_t os_ready_time_of(int id);

// The whole machine at this moment: its CPUs, and the threads of all programs that run or are ready
// to. Both are 0 if the system does not tell. It costs some microseconds.
struct os_load {
    unsigned cpus, ready_threads;
};
struct os_load os_load(void);

// How often any thread of the process has had to give its CPU to another. It costs a system call.
int64_t os_process_preemptions(void);
