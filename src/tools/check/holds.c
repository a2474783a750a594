#include "tools/check/holds.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "sync/lock.h"

enum { BUCKET_BITS = 18, BUCKETS = 1 << BUCKET_BITS };

struct entry {
    struct hold hold;
    struct entry *next;
};

static struct bucket {
    struct lock lock; // Guards the list.
    struct entry *first;
} *buckets;

// After a fork the old table stays as it is: a thread that is gone may have been changing it.
void holds_forget(void) { buckets = allocate_zeroed(BUCKETS, sizeof *buckets, "the checker"); }

static struct bucket *open_bucket(const void *address) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    struct bucket *bucket = &buckets[(uintptr_t)address * golden_ratio >> (64 - BUCKET_BITS)];
    lock_acquire(&bucket->lock);
    return bucket;
}

static struct entry **link_to(struct bucket *bucket, const void *address) {
    struct entry **link = &bucket->first;
    while (*link && (*link)->hold.address != address) link = &(*link)->next;
    return link;
}

void hold_add(const struct hold *hold) {
    struct bucket *bucket = open_bucket(hold->address);
    struct entry **link = link_to(bucket, hold->address);
    if (!*link) *link = allocate_zeroed(1, sizeof **link, "the checker");
    (*link)->hold = *hold;
    lock_release(&bucket->lock);
}

static bool look_up(const void *address, struct hold *copy, bool removes) {
    struct bucket *bucket = open_bucket(address);
    struct entry **link = link_to(bucket, address);
    struct entry *entry = *link;
    bool found = entry;
    if (found) *copy = entry->hold;
    if (found && removes) *link = entry->next;
    lock_release(&bucket->lock);
    if (removes) free(entry);
    return found;
}

bool hold_find(const void *address, struct hold *copy) { return look_up(address, copy, false); }
bool hold_remove(const void *address, struct hold *copy) { return look_up(address, copy, true); }

bool hold_find_oldest_event(struct hold *copy) {
    copy->serial = UINT64_MAX;
    for (struct bucket *bucket = buckets; bucket < buckets + BUCKETS; bucket++) {
        lock_acquire(&bucket->lock);
        for (const struct entry *entry = bucket->first; entry; entry = entry->next)
            if (entry->hold.is_event && entry->hold.serial < copy->serial) *copy = entry->hold;
        lock_release(&bucket->lock);
    }
    return copy->serial != UINT64_MAX;
}
