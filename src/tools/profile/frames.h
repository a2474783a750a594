// A thread's stack of regions, tasks and waits. An end whose frame is not on top is ignored, since
// the stack begins empty in the child of a fork, and when recording starts in a running process.
#pragma once

#include "tools/profile/recorder.h"

enum {
    // A shorter gap between two tasks is the runtime's own work.
    SHORTEST_IDLE = 2 * MICROSECOND,
    // Less time than this is not compared with the teammates', and less waiting is not drawn.
    NEGLIGIBLE = MICROSECOND,
};

// The time, brought within 0 and `most`.
static inline int64_t clamp_time(int64_t time, int64_t most) {
    if (time > most) time = most;
    return time > 0 ? time : 0;
}

static inline struct frame *top_frame(const struct recorder *recorder) {
    return &recorder->record->frames[recorder->depth - 1];
}

// Outside regions it is the first frame, whose site is 0.
static inline struct frame *region_frame(const struct recorder *recorder) {
    return &recorder->record->frames[recorder->region % MAX_FRAMES];
}

static inline uint32_t site_here(struct recorder *recorder, enum site_kind kind,
                                 const void *address) {
    return site_find(recorder, kind, region_frame(recorder)->site % MAX_SITES,
                     is_program_code(address) ? address : NULL);
}

// NULL when the stack is full.
static inline struct frame *frame_push(struct recorder *recorder, enum activity activity,
                                       uint32_t site, int64_t now) {
    if (unlikely(recorder->depth == MAX_FRAMES)) {
        recorder->excess_frames++;
        return NULL;
    }
    struct frame *frame = &recorder->record->frames[recorder->depth];
    frame->site = site;
    frame->activity = activity;
    frame->start = frame->mark = now;
    frame->inner = frame->starved = 0;
    recorder->record->depth = ++recorder->depth;
    return frame;
}

// The frame that an event ends, or NULL if it has none. frame_pop then removes it.
static inline struct frame *frame_ending(struct recorder *recorder, enum activity activity) {
    if (unlikely(recorder->excess_frames)) {
        recorder->excess_frames--;
        return NULL;
    }
    struct frame *frame = top_frame(recorder);
    return recorder->depth > 1 && frame->activity == activity ? frame : NULL;
}

static inline void frame_pop(struct recorder *recorder, const struct frame *frame, int64_t now) {
    recorder->record->depth = --recorder->depth;
    struct frame *below = top_frame(recorder);
    if (below->activity != ACTIVITY_REGION) {
        below->inner += now - frame->start;
        below->mark = now;
    } else if (frame->activity == ACTIVITY_LOCK_WAIT) {
        below->inner += now - frame->start - frame->inner;
    }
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

// The members of a folded region take turns, so the primary thread's time stands for that of each
// kernel thread, and the other members' is not counted.
static inline int64_t weight_of(const struct frame *region) {
    return !region->is_folded ? 1 : region->led_size ? region->kernel_threads : 0;
}

static inline void charge_member(struct totals *totals, int64_t time, const struct frame *region) {
    totals->thread_time += time * weight_of(region);
    if (region->led_size) totals->time += time;
}

// For the time since a waiting thread last ran a task. A worker that has left its region leaves a
// long idle time to the report.
static inline void charge_idle(struct recorder *recorder, const struct frame *wait, int64_t now) {
    const struct frame *region = region_frame(recorder);
    int64_t idle = clamp_time(now - wait->mark, now - wait->start);
    bool has_left = wait->activity == ACTIVITY_JOIN;
    if (region->is_folded || (has_left && idle >= SHORTEST_IDLE)) return;
    struct site *site = site_at(recorder, has_left ? region->site : wait->site);
    site->totals.lost[idle < SHORTEST_IDLE ? LOSS_RUNTIME : LOSS_IMBALANCE] += idle;
    if (has_left || site->kind == SITE_TASK) site->totals.thread_time += idle;
}
