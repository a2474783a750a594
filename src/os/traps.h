// Noticing the system calls of a context that is not on its own kernel thread, however it makes
// them.
//
// While a kernel thread's *trap* is set, each system call from outside Heddle's own code first goes
// to a listener. Calls that only concern the whole process, such as those for memory, are simply
// made.
#pragma once

#include "os/guard.h"

// These run in a signal handler.
struct os_trap_listener {
    // Whether the trap of the calling kernel thread is set.
    bool (*is_set)(void);
    // If the context is on its own kernel thread, this clears the trap and returns true.
    bool (*clear_if_home)(void);
    // For any other context, which may resume on another kernel thread. The call is made when this
    // returns, so by then the trap of the kernel thread that it is on must not be set.
    void (*before_call)(enum os_call_kind kind);
};

// Makes sure that the process has the handler for traps. Returns false if the system has none.
// Only one thread may call this or the next, and no trap may be set meanwhile.
bool os_traps_install(const struct os_trap_listener *listener);

// Gives the signal back to the program.
void os_traps_uninstall(void);

// Whether the handler is still the one that was installed.
bool os_traps_are_installed(void);

// From now on the calling kernel thread's trap is set whenever `*trap` is true. NULL ends that.
// It fails if the thread blocks the signal.
bool os_trap_attach(_Atomic bool *trap);

// Interrupts the kernel thread with this os_thread_id, as if it were about to sleep.
// It does nothing unless the handler is installed.
void os_trap_spring(int id);
