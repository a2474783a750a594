#include "core/memory/address_set.h"

#include <search.h>
#include <stdlib.h>

struct item {
    uintptr_t address;
    void *value;
};

static int compare(const void *first, const void *second) {
    const struct item *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

bool address_set_add(struct address_set *set, const void *address, void *value) {
    struct item *item = malloc(sizeof *item);
    if (!item) return false;
    item->address = (uintptr_t)address;
    pthread_mutex_lock(&set->lock);
    void *tree = load_relaxed(&set->tree);
    struct item **node = (struct item **)tsearch(item, &tree, compare);
    struct item *kept = node ? *node : NULL;
    if (kept) kept->value = value;
    store_relaxed(&set->tree, tree);
    pthread_mutex_unlock(&set->lock);
    if (kept != item) free(item);
    return kept != NULL;
}

// Whoever asks about an address has synchronized with the thread that added it, so cannot find the
// set empty while it is there.
void *address_set_find(struct address_set *set, const void *address, bool remove) {
    if (!load_relaxed(&set->tree)) return NULL;
    struct item key = {.address = (uintptr_t)address};
    pthread_mutex_lock(&set->lock);
    void *tree = load_relaxed(&set->tree);
    struct item **node = (struct item **)tfind(&key, &tree, compare);
    struct item *item = node ? *node : NULL;
    void *value = item ? item->value : NULL;
    if (item && remove) {
        tdelete(&key, &tree, compare);
        store_relaxed(&set->tree, tree);
        free(item);
    }
    pthread_mutex_unlock(&set->lock);
    return value;
}
