// What each tool keeps for a thread, a team and a task. The core embeds these structs and makes
// them zero at first. It never reads them.
#pragma once

#include "base/compiler.h"

struct thread_tools {
    struct {
        struct watcher *watcher; // NULL before the thread begins, and after it ends.
    } check;
};

// The primary thread fills it before it launches a region.
struct team_ompt {
    uint64_t data; // The tool's own ompt_data_t for the region.
    struct task_record *encountering;
    _Atomic unsigned finished; // In a cancelled region: the members whose tasks are done.
};

enum { PROFILED_CALLERS = 4 };

// The calls that have led to a region.
struct chain {
    const void *callers[PROFILED_CALLERS]; // Return addresses, the innermost first; then NULL.
    uint64_t hash;
};

struct team_profile {
    _Atomic uint64_t region_with_tasks; // The last in which any member has made one.
    // The primary thread writes these before it launches a region.
    int64_t formed_at;
    struct chain chain;
    // Any member raises these before a barrier. See tools/profile/barriers.c.
    struct barrier_figures {
        _Atomic uint64_t longest_work, longest_starved;
    } barriers[2];
};

// The primary thread fills it before it launches a region of several threads.
struct team_itt {
    const char *source;
    void *stack;                       // The collector's name for the stack that began the region.
    uint64_t began_at, frame_began_at; // On the collector's clock.
    _Atomic uint64_t arrivals[2];      // Any member adds to these before a barrier.
};

struct team_tools {
    struct team_ompt ompt;
    struct team_itt itt;
    struct team_profile profile;
    // The primary thread makes these for each region of more than one thread.
    struct {
        struct log *log;
        struct lock_order *lock_order;
    } check;
};

struct task_tools {
    struct {
        _Atomic(struct task_record *) record; // Until just before the record is freed.
    } ompt;
    struct {
        uint64_t serial; // 0 until the task sets a lock.
    } check;
};
