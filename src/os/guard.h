// Noticing what would let a program tell that a context is not on its own kernel thread.
#pragma once

#include "base/compiler.h"

// What a call to the C library is about to do.
enum os_call_kind {
    OS_CALL_WAITS,   // It sleeps or yields, perhaps for another thread.
    OS_CALL_IS_OWN,  // It reads or changes what the kernel keeps for the calling thread.
    OS_CALL_REACHES, // It does so for other threads, signals them, or installs a signal handler.
};

// It runs on the calling thread, perhaps in a signal handler. It must keep errno.
typedef void os_call_listener(enum os_call_kind kind);

// Redirects the loaded code's imports of such functions, so that `listener` runs before each call.
// Returns false if some could not be, or if the code uses something that no listener can make safe.
// It takes the loader's locks, and only one thread may call it.
bool os_guard_libraries(os_call_listener *listener);

// Whether a library was loaded since then. It too takes a lock of the loader's.
bool os_guard_is_stale(void);

// Whether the process is free of debuggers, of handlers for signals that are aimed at threads, and
// of processor state that the kernel keeps for each thread.
bool os_guard_process_is_plain(void);

// A digest of the calling thread's CPUs, signal mask, priority and rights. Threads with equal
// digests can stand in for each other, unless one has a stack for signal handlers.
uint64_t os_thread_digest(void);
bool os_thread_has_signal_stack(void);

// The time that the thread with this os_thread_id has run.
int64_t os_run_time_of(int id);
