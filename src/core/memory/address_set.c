#include "core/memory/address_set.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct item {
    uintptr_t address;
    void *value;
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void address_sets_lock(void) { pthread_mutex_lock(&lock); }
void address_sets_unlock(void) { pthread_mutex_unlock(&lock); }

// The child's thread has a new id, so it cannot unlock what the parent's locked.
static void renew_lock(void) { lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; }

__attribute__((constructor)) static void hold_across_fork(void) {
    pthread_atfork(address_sets_lock, address_sets_unlock, renew_lock);
}

static int compare(const void *first, const void *second) {
    const struct item *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

bool address_set_add(struct address_set *set, const void *address, void *value) {
    struct item *item = malloc(sizeof *item);
    if (!item) return false;
    item->address = (uintptr_t)address;
    address_sets_lock();
    void *tree = load_relaxed(&set->tree);
    struct item **node = (struct item **)tsearch(item, &tree, compare);
    struct item *kept = node ? *node : NULL;
    if (kept) kept->value = value;
    store_relaxed(&set->tree, tree);
    address_sets_unlock();
    if (kept != item) free(item);
    return kept != NULL;
}

// Whoever asks about an address has synchronized with the thread that added it, so cannot find the
// set empty while it is there.
void *address_set_find(struct address_set *set, const void *address, bool remove) {
    if (!load_relaxed(&set->tree)) return NULL;
    struct item key = {.address = (uintptr_t)address};
    address_sets_lock();
    void *tree = load_relaxed(&set->tree);
    struct item **node = (struct item **)tfind(&key, &tree, compare);
    struct item *item = node ? *node : NULL;
    void *value = item ? item->value : NULL;
    if (item && remove) {
        tdelete(&key, &tree, compare);
        store_relaxed(&set->tree, tree);
        free(item);
    }
    address_sets_unlock();
    return value;
}
