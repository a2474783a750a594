// The system's side of the runtime's threads.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

// What a worker gets when nothing is asked for: the stack limit, and at least 8 MiB.
size_t os_default_stack_size(void);

// Starts a thread with `stack_size` bytes to use, besides its thread-local data. Where that is
// refused it warns and tries the usual size. Returns 0 or an errno value.
int os_thread_start(pthread_t *handle, size_t stack_size, void *(*main)(void *), void *argument);

// Blocks the signals that are sent to a process as a whole, so that the program's own threads get
// them. Those of profilers and garbage collectors, which address each thread, stay open.
void os_block_process_signals(sigset_t *previous);

// Makes that block nothing. Call it before any worker starts.
void os_never_block_signals(void);

// How often the calling thread has had to give its CPU to another.
long os_preemption_count(void);
