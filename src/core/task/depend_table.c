// Finished tasks are dropped whenever a set or the table is full, so both stay in proportion to
// the tasks that are pending.
#include "core/task/depend_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { SMALLEST_TABLE = 16 };

static void prune(struct dependence_entry *entry) {
    struct node_reference *set = entry_set(entry);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < entry->count; i++)
        if (node_is_pending(set[i])) set[kept++] = set[i];
    entry->count = kept;
}

static NOINLINE void make_room(struct dependence_entry *entry, uint32_t capacity) {
    prune(entry);
    if (entry->count <= capacity / 2) return;
    struct node_reference *many =
        reallocate(NULL, 4 * (size_t)capacity, sizeof *many, "dependences");
    memcpy(many, entry_set(entry), entry->count * sizeof *many);
    if (entry->capacity) free(entry->many);
    entry->many = many;
    entry->capacity = 4 * capacity;
}

void entry_add(struct dependence_entry *entry, struct node_reference reference) {
    uint32_t capacity = entry->capacity ? entry->capacity : ENTRY_FEW;
    if (entry->count == capacity) make_room(entry, capacity);
    entry_set(entry)[entry->count++] = reference;
}

static void entry_free(struct dependence_entry *entry) {
    if (entry->capacity) free(entry->many);
    exclusion_drop(entry->exclusion);
}

struct dependence_entry *table_find(struct dependence_table *table, const void *address) {
    size_t index = (uintptr_t)address * 0x9e3779b97f4a7c15U >> 32;
    for (;; index++) {
        struct dependence_entry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->count || entry->address == address) return entry;
    }
}

static NOINLINE struct dependence_table *rebuild(struct dependence_table *old, size_t more) {
    size_t live = 0;
    for (size_t i = 0; old && i < old->capacity; i++) {
        struct dependence_entry *entry = &old->entries[i];
        if (!entry->count) continue;
        prune(entry);
        if (entry->count) {
            live++;
        } else {
            entry_free(entry);
        }
    }
    size_t capacity = SMALLEST_TABLE;
    while (capacity < 4 * (live + more)) capacity *= 2;
    struct dependence_table *table =
        allocate_zeroed(1, sizeof *table + capacity * sizeof *table->entries, "dependences");
    table->capacity = capacity;
    table->used = live;
    if (!old) return table;
    table->all_memory = old->all_memory;
    for (size_t i = 0; i < old->capacity; i++)
        if (old->entries[i].count) *table_find(table, old->entries[i].address) = old->entries[i];
    free(old);
    return table;
}

struct dependence_table *table_reserve(struct dependence_table *table, size_t more) {
    return table && 4 * (table->used + more) <= 3 * table->capacity ? table : rebuild(table, more);
}

void table_free(struct dependence_table *table) {
    for (size_t i = 0; table && i < table->capacity; i++)
        if (table->entries[i].count) entry_free(&table->entries[i]);
    free(table);
}
