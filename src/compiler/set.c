#include "compiler/set.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/alloc.h"

static size_t *slot_for(const struct set *set, const void *item) {
    size_t hash = (uintptr_t)item * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; hash++) {
        size_t *slot = &set->slots[hash & (set->slot_count - 1)];
        if (*slot == 0 || set->at[*slot - 1] == item) return slot;
    }
}

static void grow(struct set *set) {
    free(set->slots);
    set->slot_count = set->slot_count ? 2 * set->slot_count : 16;
    set->slots = allocate_zeroed(set->slot_count, sizeof *set->slots, "a set");
    set->at = reallocate(set->at, set->slot_count / 2, sizeof *set->at, "a set");
    for (size_t i = 0; i < set->count; i++) *slot_for(set, set->at[i]) = i + 1;
}

bool set_add(struct set *set, const void *item) {
    if (set->count == set->slot_count / 2) grow(set);
    size_t *slot = slot_for(set, item);
    if (*slot) return false;
    set->at[set->count] = (void *)item;
    *slot = ++set->count;
    return true;
}

ptrdiff_t set_index(const struct set *set, const void *item) {
    return set->count ? (ptrdiff_t)*slot_for(set, item) - 1 : -1;
}

void set_free(struct set *set) {
    free(set->at);
    free(set->slots);
    *set = (struct set){0};
}
