// Running one thread's code on another kernel thread.
//
// A context is all that the code of a thread sees of itself without asking the kernel: its stack,
// its registers, its floating-point state, and the thread pointer that leads to its thread-local
// data.
#pragma once

#include "base/compiler.h"

#ifdef _WIN32
enum { OS_HAS_CONTEXTS = false };
#else
enum { OS_HAS_CONTEXTS = true }; // In some processes, at least.
#endif

// Unless this is true, nothing else here or in os/guard.h may be called.
bool os_contexts_available(void);

uintptr_t os_thread_pointer(void);

// Suspends the calling context, and resumes the one that was suspended as `stack`, to which this
// call then returns `message`. Only once the kernel thread has left the old context does it store,
// with release order, the `*suspended` by which any kernel thread may resume it.
bool os_context_switch(_Atomic(void *) *suspended, void *stack, uintptr_t thread_pointer,
                       bool message);

// A suspended context that will call `entry`, which must not return, on a stack in `memory`.
void *os_context_make(void *memory, size_t size, void (*entry)(void *), void *argument);

// These three, like those of os/futex.h, touch no thread-local data. The first two return the mask
// that the kernel thread had. Only the signals that the C library itself sends stay open.
uint64_t os_context_signals(void);
uint64_t os_context_block_signals(void);
void os_context_restore_signals(uint64_t mask);
