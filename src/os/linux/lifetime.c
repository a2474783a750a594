#include "os/lifetime.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/message.h"

bool os_key_create(struct os_key *key, void (*on_exit)(void *value)) {
    return pthread_key_create(&key->index, on_exit) == 0;
}

void *os_key_get(struct os_key key) { return pthread_getspecific(key.index); }
bool os_key_set(struct os_key key, void *value) { return !pthread_setspecific(key.index, value); }

void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    if (pthread_atfork(before, in_parent, in_child)) fatal("out of memory for a fork handler");
}

void os_at_exit(void (*handler)(void)) {
    if (atexit(handler)) fatal("out of memory for an exit handler");
}
