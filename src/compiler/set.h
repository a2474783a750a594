// A set of pointers that keeps the order in which they were added, so that a build repeats.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// One that is zeroed is empty.
struct set {
    void **at;
    size_t count;
    size_t *slots, slot_count; // A hash table of indices into `at`, plus one.
};

bool set_add(struct set *set, const void *item);              // False if it was there.
ptrdiff_t set_index(const struct set *set, const void *item); // -1 if it is not there.
void set_free(struct set *set);

static inline bool set_has(const struct set *set, const void *item) {
    return set_index(set, item) >= 0;
}

// Declares a set that is freed at the end of its block.
#define SCOPED_SET __attribute__((cleanup(set_free))) struct set

// Also visits what is added meanwhile, so a set can be its own list of work. `break` does not leave
// the loop.
#define FOR_SET(type, item, set)                                                                   \
    for (size_t item##_index = 0; item##_index < (set).count; item##_index++)                      \
        for (type item = (set).at[item##_index]; item; item = NULL)
