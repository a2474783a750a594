// Noticing what would let a program tell that a context is not on its own kernel thread.
#pragma once

#include "base/compiler.h"

// What a call to the C library is about to do. From OS_CALL_REACHES on it concerns the whole
// process.
enum os_call_kind {
    OS_CALL_NONE,        // There is no call: another thread wants its kernel thread back.
    OS_CALL_WAITS,       // It sleeps or yields, perhaps for another thread.
    OS_CALL_IS_OWN,      // It uses what the kernel keeps for the calling thread.
    OS_CALL_CHANGES_OWN, // It changes something of that which os_thread_digest covers.
    OS_CALL_REACHES,     // It may do either for any thread.
    OS_CALL_SIGNALS,     // It installs a signal handler, or runs one on other threads.
    OS_CALL_LASTS,       // It sets the calling thread apart, in a way that no digest shows.
    OS_CALL_EXTENDS,     // It loads a library.
};

// It runs on the calling thread, perhaps in a signal handler. It must keep errno.
typedef void os_call_listener(enum os_call_kind kind);

// Redirects the loaded code's imports of such functions, so that `listener` runs before each call.
// Returns false if some could not be, or if the code uses something that no listener can make safe.
// It takes the loader's locks, and only one thread may call it.
bool os_guard_libraries(os_call_listener *listener);

// Whether a library was loaded since then, or is being loaded. It too takes the loader's locks.
bool os_guard_is_stale(void);

// Whether the process is free of handlers for signals that are aimed at threads, and of processor
// state that the kernel keeps for each thread.
bool os_guard_state_is_plain(void);

struct os_process_survey {
    bool is_untraced;   // No debugger is attached.
    uint64_t code_size; // It changes when a library is loaded.
};

// It takes no lock of the loader's, but holds a file descriptor for a moment.
struct os_process_survey os_guard_survey(void);

// A digest of the calling thread's CPUs, signal mask, priority, rights, namespaces, memory policy
// and working directory. Threads with equal digests can stand in for each other, unless one has a
// stack for signals. It takes some microseconds.
uint64_t os_thread_digest(void);

enum os_signal_stack { OS_NO_SIGNAL_STACK, OS_HAS_SIGNAL_STACK, OS_ON_SIGNAL_STACK };
enum os_signal_stack os_signal_stack(void);

// The time that the thread with this os_thread_id has run.
int64_t os_run_time_of(int id);
