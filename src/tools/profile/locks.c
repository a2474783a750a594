// Times the waits for locks of every kind, and how long they are held.
#include "tools/profile/frames.h"
#include "tools/profile/listener.h"

enum { SHORTEST_LOCK_WAIT = 200 }; // In nanoseconds. Taking a free lock may take as long.

static bool is_test(enum mutex_kind kind) {
    return kind == MUTEX_TEST_LOCK || kind == MUTEX_TEST_NEST_LOCK;
}

static uint32_t count_lock(struct recorder *recorder, enum mutex_kind kind, const void *caller) {
    uint32_t site = site_here(recorder,
                              kind == MUTEX_CRITICAL  ? SITE_CRITICAL
                              : kind == MUTEX_ATOMIC  ? SITE_ATOMIC
                              : kind == MUTEX_ORDERED ? SITE_ORDERED
                                                      : SITE_LOCK,
                              caller);
    totals_of(recorder, site)->calls++;
    return site;
}

void profile_request_lock(struct recorder *recorder, enum mutex_kind kind, const void *caller) {
    if (is_test(kind)) return;
    uint32_t site = count_lock(recorder, kind, caller);
    frame_push(recorder, ACTIVITY_LOCK_WAIT, site, recorder_now(recorder));
}

void profile_acquire_lock(struct recorder *recorder, const void *lock, enum mutex_kind kind,
                          const void *caller) {
    const struct frame *wait = is_test(kind) ? NULL : frame_ending(recorder, ACTIVITY_LOCK_WAIT);
    if (!wait && !is_test(kind)) return;
    uint32_t site = wait ? wait->site : count_lock(recorder, kind, caller);
    int64_t now = recorder_now(recorder);
    if (wait) {
        int64_t waited = now - wait->start - wait->inner;
        struct totals *totals = totals_of(recorder, site);
        charge(totals, waited, true);
        totals->lost[waited < SHORTEST_LOCK_WAIT ? LOSS_RUNTIME : LOSS_LOCKS] += waited;
        frame_pop(recorder, wait, now);
    }
    // A lock that another thread released for this one would keep its place for ever.
    if (recorder->held_count == MAX_HELD_LOCKS) recorder->held_count = 0;
    recorder->held[recorder->held_count++] =
        (struct held_lock){lock, now, recorder->starving.total, site};
}

void profile_release_lock(struct recorder *recorder, const void *lock, enum mutex_kind kind) {
    for (unsigned i = recorder->held_count; i-- > 0;) {
        struct held_lock held = recorder->held[i];
        if (held.lock != lock) continue;
        recorder->held[i] = recorder->held[--recorder->held_count];
        int64_t now = recorder_now(recorder);
        int64_t starved = recorder->starving.total - held.starved;
        charge(totals_of(recorder, held.site), now - held.since - starved, true);
        totals_of(recorder, held.site)->held_up += starved;
        // Other locks need not nest with the constructs around them, as spans must.
        if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
            record_span(recorder, (struct span){held.since, now, held.site, ACTIVITY_OTHER});
        return;
    }
}
