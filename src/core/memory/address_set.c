#include "core/memory/address_set.h"

#include <search.h>
#include <stdlib.h>

#include "os/lifetime.h"
#include "os/mutex.h"
#include "os/threads.h"

struct item {
    uintptr_t address;
    void *value;
};

static struct os_mutex lock;
static _Atomic uintptr_t holder; // The token of the thread that has the lock, or 0.
static unsigned depth;           // How often that thread has taken it.

void address_sets_lock(void) {
    if (load_relaxed(&holder) != os_thread_token()) os_mutex_lock(&lock);
    store_relaxed(&holder, os_thread_token());
    depth++;
}

void address_sets_unlock(void) {
    if (--depth) return;
    store_relaxed(&holder, 0);
    os_mutex_unlock(&lock);
}

__attribute__((constructor)) static void hold_across_fork(void) {
    os_on_fork(address_sets_lock, address_sets_unlock, address_sets_unlock);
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
