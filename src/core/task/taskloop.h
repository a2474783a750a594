// The taskloop construct.
#pragma once

#include "core/thread.h"

enum taskloop_split { SPLIT_DEFAULT, SPLIT_GRAINSIZE, SPLIT_NUM_TASKS };

struct taskloop {
    uint64_t trip_count;
    enum taskloop_split split;
    uint64_t amount; // The grain size, or the number of tasks.
    bool strict;
    bool eager; // The pattern cannot be used after taskloop_run returns, or on another thread.

    // Of each task.
    task_body *body;
    size_t size, alignment;
    unsigned flags;
    int32_t priority;

    // Fills a payload for the iterations [begin, end), which are numbered from 0.
    void (*prepare)(const struct taskloop *loop, void *payload, uint64_t begin, uint64_t end);
    void (*dispose)(const struct taskloop *loop); // After the last `prepare`. May be NULL.
    // For those two.
    void *pattern;
    void (*copy)(void);
    uint64_t first, step;
    size_t offsets[2];
};

// Creates the tasks, or a runner by which they will be made, as children of the current task.
void taskloop_run(struct thread *self, const struct taskloop *loop, const void *caller);
