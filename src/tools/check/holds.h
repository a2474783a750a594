// The locks that are held now, and the detached tasks whose events are not fulfilled, by address.
// A free lock has no entry, so it costs nothing, and the program need never destroy it.
#pragma once

#include "hooks/hooks.h"
#include "tools/check/report.h"

struct hold {
    const void *address;
    uint64_t serial; // Of the task that holds a lock, or of an event.
    int32_t thread;
    bool is_event;
    struct site site;
    // The lock that it was set under and has outlived, or NULL. Whoever holds that one may unset
    // it: so the first reader of a readers-writer lock shuts writers out, and the last lets them
    // in.
    const void *guard;
};

// Begins with an empty table, at the start and in the child of a fork.
void holds_forget(void);

// Replaces an entry with the same address.
void hold_add(const struct hold *hold);

// These copy the entry, and return whether there was one.
bool hold_find(const void *address, struct hold *copy);
bool hold_remove(const void *address, struct hold *copy);
bool hold_find_oldest_event(struct hold *copy);
