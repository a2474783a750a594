// The system's side of the runtime's threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A thread that os_thread_start has started. It must be joined or detached, once.
typedef uintptr_t os_thread;

// What a worker gets when nothing is asked for: the stack limit, and at least 8 MiB.
size_t os_default_stack_size(void);

// False while a new thread could not begin, so that waiting for one would never end. On Windows
// that is so inside a DLL's constructors and destructors.
bool os_thread_can_start(void);

// Starts a thread with `stack_size` bytes to use, besides its thread-local data. Where that is
// refused it warns and tries the usual size. Returns 0 or an errno value.
int os_thread_start(os_thread *handle, size_t stack_size, void *(*main)(void *), void *argument);
void os_thread_join(os_thread handle);
void os_thread_detach(os_thread handle);

// Starts a thread that runs none of the program's code, takes no signal and needs no join.
bool os_service_start(void *(*main)(void *), void *argument);

// The calling thread's name, as debuggers show it. Linux keeps 15 characters.
void os_thread_set_name(const char *name);
void os_thread_get_name(char *name, size_t size);

// The system's number for the calling thread. It costs a system call, and changes in a fork.
int os_thread_id(void);

// A number that no other living thread has. It is cheap, is never 0, and is kept across a fork.
uintptr_t os_thread_token(void);

// Whether the caller is the thread that the process began with.
bool os_thread_is_first(void);

// Offers the calling thread's CPU to any other thread that is ready to run on it.
void os_yield(void);

// Where the calling thread is running just now; -1 when the system does not say.
int os_current_cpu(void);
int os_current_node(void);
