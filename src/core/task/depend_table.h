// What a task remembers of its children's dependences. Only its own thread uses it.
#pragma once

#include "core/task/depend.h"
#include "core/task/graph.h"

enum { ENTRY_FEW = 2 };

// The last tasks to name an address: one writer, or a set that may run side by side.
struct dependence_entry {
    const void *address;
    uint32_t count;    // 0 in an unused entry.
    uint32_t capacity; // Of `many`; 0 while the set is in `few`.
    enum dependence_kind kind;
    struct exclusion *exclusion;  // Of a mutexinoutset.
    struct node_reference before; // What each task of a set follows.
    union {
        struct node_reference few[ENTRY_FEW];
        struct node_reference *many;
    };
};

struct dependence_table {
    size_t capacity, used;
    struct node_reference all_memory; // The last task to name it.
    struct dependence_entry entries[];
};

static inline struct node_reference *entry_set(struct dependence_entry *entry) {
    return entry->capacity ? entry->many : entry->few;
}

void entry_add(struct dependence_entry *entry, struct node_reference reference);

// The entry for an address, which is unused if there is none.
struct dependence_entry *table_find(struct dependence_table *table, const void *address);

// A table, or a replacement for `table`, with room for `more` addresses.
struct dependence_table *table_reserve(struct dependence_table *table, size_t more);

void table_free(struct dependence_table *table);
