// A thread's stack of regions, tasks and waits. An end whose frame is not on top is ignored, which
// is what the child of a fork needs, since it begins with an empty stack.
#pragma once

#include "tools/profile/recorder.h"

enum {
    // A shorter gap between two tasks is the runtime's own work.
    SHORTEST_IDLE = 2 * MICROSECOND,
    // Less work than this is not compared with the teammates', and less waiting is not drawn.
    NEGLIGIBLE = MICROSECOND,
};

static inline struct frame *top_frame(const struct recorder *recorder) {
    struct record *record = recorder->record;
    return record->depth && !recorder->excess_frames ? &record->frames[record->depth - 1] : NULL;
}

static inline struct frame *region_frame(const struct recorder *recorder) {
    return recorder->region ? &recorder->record->frames[recorder->region - 1] : NULL;
}

static inline uint32_t site_here(struct recorder *recorder, enum site_kind kind,
                                 const void *address) {
    const struct frame *region = region_frame(recorder);
    return site_find(recorder, kind, region ? region->site : 0,
                     is_program_code(address) ? address : NULL);
}

// NULL when the stack is full.
static inline struct frame *frame_push(struct recorder *recorder, enum activity activity,
                                       uint32_t site, int64_t now) {
    struct record *record = recorder->record;
    if (unlikely(record->depth == MAX_FRAMES)) {
        recorder->excess_frames++;
        return NULL;
    }
    struct frame *frame = &record->frames[record->depth];
    frame->site = site;
    frame->activity = activity;
    frame->start = frame->mark = now;
    frame->inner = 0;
    record->depth++;
    return frame;
}

// The frame that an event ends, or NULL if it has none. `pop` then removes it.
static inline struct frame *frame_ending(struct recorder *recorder, enum activity activity) {
    struct frame *frame = top_frame(recorder);
    if (unlikely(recorder->excess_frames)) recorder->excess_frames--;
    return frame && frame->activity == activity ? frame : NULL;
}

static inline void frame_pop(struct recorder *recorder, const struct frame *frame, int64_t now) {
    recorder->record->depth--;
    struct frame *below = top_frame(recorder);
    if (below && (below->activity != ACTIVITY_REGION || frame->activity == ACTIVITY_LOCK_WAIT))
        below->inner += now - frame->start;
    if (below && below->activity != ACTIVITY_REGION) below->mark = now;
    if (frame->activity <= ACTIVITY_TASK || now - frame->start >= NEGLIGIBLE)
        record_span(recorder, (struct span){frame->start, now, frame->site, frame->activity});
}

static inline void count_size(struct totals *totals, int64_t work) {
    unsigned size = 0;
    for (int64_t limit = MICROSECOND; size < SIZE_CLASSES - 1 && work >= limit; limit *= 10) size++;
    totals->sizes[size]++;
}

static inline void charge(struct totals *totals, int64_t time, bool is_primary) {
    totals->thread_time += time;
    if (is_primary) totals->time += time;
}

static inline void charge_idle(struct recorder *recorder, const struct frame *wait, int64_t now) {
    int64_t idle = now - wait->mark;
    struct totals *totals = totals_of(recorder, wait->site);
    totals->lost[idle < SHORTEST_IDLE ? LOSS_RUNTIME : LOSS_IMBALANCE] += idle;
    if (recorder->record->sites[wait->site].kind == SITE_TASK) totals->thread_time += idle;
}
