// What the checker keeps for each thread, and the parts of the checker that use it.
#pragma once

#include "core/thread.h"
#include "hooks/hooks.h"
#include "tools/check/report.h"

// A construct that a task is inside.
struct frame {
    const struct task *task;
    enum construct construct;
    struct site site;
};

enum { RECENT_LOCKS = 8 };

struct watcher {
    // Owner only.
    struct thread *thread;
    struct frame *frames;
    unsigned frame_count, frame_capacity;
    struct site work_site;            // Of the loop or sections that it began last.
    const void *recent[RECENT_LOCKS]; // Locks that it holds, oldest first; then NULL.
    unsigned recent_count;
    unsigned cycle_length; // Of the cycle that its request for a lock closes, or 0.
    struct site cycle_partner;

    // The owner writes these, and the watchdog reads them. It trusts the plain ones only while
    // `events` stands still.
    _Atomic uint64_t events;
    _Atomic(struct member *) member;
    _Atomic(const struct lock *) wanted; // While it waits for a lock.
    enum mutex_kind wanted_kind;
    struct site site; // Of its latest call.
    int32_t id;
    int system_id;

    // Under the lock of the list.
    struct watcher *next;
    uint64_t events_seen;
    bool still; // It has had no event for a whole tick.
};

// constructs.c: the order and the nesting of constructs.
void region_begun(struct team *team);
void region_ended(struct team *team);
void construct_enter(struct watcher *watcher, enum construct construct, const struct site *site);
void construct_leave(struct watcher *watcher, enum construct construct);
void constructs_leave_all(struct watcher *watcher);
void work_begun(struct watcher *watcher, enum work_kind kind, const struct work_size *size);
void work_chunk_begun(struct watcher *watcher, enum work_kind kind);
void work_ended(struct watcher *watcher);
void barrier_reached(struct watcher *watcher, enum sync_kind kind);
// The innermost construct of that kind, whichever task is inside it; or NULL.
const struct frame *frame_find(const struct watcher *watcher, enum construct construct);

// locks.c: the state of each lock.
void lock_event(struct watcher *watcher, enum event event, struct lock *lock, enum mutex_kind kind);
const char *lock_noun(enum mutex_kind kind);

// lock_order.c: locks that a team's threads take in orders that contradict each other.
void lock_order_request(struct watcher *watcher, const void *lock);
void lock_order_acquired(struct watcher *watcher, const void *lock);
void lock_order_released(struct watcher *watcher, const void *lock);
bool lock_order_holds(const struct watcher *watcher, const void *lock);
void lock_order_forget(struct team *team);
struct lock_order *lock_order_create(void);

// watchdog.c: waits that cannot end.
void watcher_enlist(struct watcher *watcher);
void watcher_delist(struct watcher *watcher);
void watchdog_wake(void);
void watchdog_forked(struct watcher *survivor);
void event_created(struct watcher *watcher, const struct task *task);
void event_fulfilled(const struct task *task);
