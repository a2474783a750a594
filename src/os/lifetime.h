// Functions that run when a thread ends, when the process forks, and when it exits.
#pragma once

#include <stdbool.h>

// Names a pointer of which each thread has its own, at first NULL.
struct os_key {
    unsigned index;
};

// When a thread ends with a value that is not NULL, the value becomes NULL and `on_exit` gets the
// old one. That does not happen when the whole process exits. On Windows `on_exit` may run under
// the loader's lock, so it must not wait for another thread to start or to end.
// Returns false when the system has no key left.
bool os_key_create(struct os_key *key, void (*on_exit)(void *value));
void *os_key_get(struct os_key key);
bool os_key_set(struct os_key key, void *value); // False when there is no memory for it.

// Any of the three may be NULL. A system without fork never calls them.
void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

// Windows stops all other threads of a process that exits, wherever they are, before it runs the
// destructors of its DLLs. This says whether that has happened.
#ifdef _WIN32
bool os_other_threads_are_gone(void);
#else
static inline bool os_other_threads_are_gone(void) { return false; }
#endif

// Handlers run in the reverse order of these calls, among the program's own.
void os_at_exit(void (*handler)(void));
