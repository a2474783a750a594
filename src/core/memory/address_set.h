// A set of addresses, each with a pointer of its own. Any thread may use it; a zeroed one is empty.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

struct address_set {
    _Atomic(void *) tree; // Written under the lock; read without it only to see that it is empty.
};

// All sets share one lock, which a fork waits for. Hold it to make several calls one step.
void address_sets_lock(void);
void address_sets_unlock(void);

// Replaces what the address had. False when there is no memory for it.
bool address_set_add(struct address_set *set, const void *address, void *value);

// The address's pointer, or NULL when it is not in the set.
void *address_set_find(struct address_set *set, const void *address, bool remove);
