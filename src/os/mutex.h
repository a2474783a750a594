// The system's own lock and once-only call, for paths where speed does not matter. Neither spins,
// and both work before the runtime has started. Zeroed objects are ready for use.
#pragma once

#include <stdint.h>

// It is not recursive. In the child of a fork, the thread that had locked it may unlock it.
struct os_mutex {
    uint64_t opaque[6];
};

void os_mutex_lock(struct os_mutex *mutex);
void os_mutex_unlock(struct os_mutex *mutex);

struct os_once {
    void *opaque;
};

// The first caller runs `function`, and the others wait until it has returned. If a fork interrupts
// the function, the child runs it again.
void os_once(struct os_once *once, void (*function)(void));
