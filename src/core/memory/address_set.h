// A set of addresses, each with a pointer of its own. Any thread may use it.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

#include <pthread.h>

struct address_set {
    pthread_mutex_t lock;
    _Atomic(void *) tree; // Written under the lock; read without it only to see that it is empty.
};

#define EMPTY_ADDRESS_SET {PTHREAD_MUTEX_INITIALIZER, NULL}

// Replaces what the address had. False when there is no memory for it.
bool address_set_add(struct address_set *set, const void *address, void *value);

// The address's pointer, or NULL when it is not in the set.
void *address_set_find(struct address_set *set, const void *address, bool remove);
