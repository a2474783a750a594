// The internal control variables that belong to a task.
//
// Tasks share their team's record by pointer. A task that changes a variable gets a copy, and from
// then on so does each task that it makes.
#pragma once

#include <limits.h>

#include "config/settings.h"

#define NO_THREAD_LIMIT ((unsigned)INT_MAX)
#define DEFAULT_DEVICE_UNSET INT_MIN

// Records are compared with memcmp, so there is no padding.
struct icvs {
    const unsigned *nested_threads; // The rest of nthreads-var, for deeper levels.
    uintptr_t default_allocator;    // 0 when no routine has set it.
    uint16_t nested_thread_levels;
    uint8_t inherited_bind; // An enum bind_policy; BIND_FALSE when the settings decide.
    uint8_t schedule : 6;   // An enum schedule_kind.
    bool schedule_monotonic : 1;
    bool dynamic : 1;
    unsigned num_threads; // 0 for the contention group's default.
    unsigned thread_limit;
    int default_device; // Read it with device_default.
    int schedule_chunk; // 0 when not given.
    unsigned max_active_levels;
};
_Static_assert(sizeof(struct icvs) == 40, "struct icvs has padding");

struct thread;

// What an initial task starts with, from the settings.
struct icvs icvs_initial(void);

// The current task's variables, to be changed before it does anything else.
struct icvs *icvs_modify(struct thread *self);

// The first values of nthreads-var and of bind-var.
unsigned icv_num_threads(const struct thread *self);
enum bind_policy icv_bind(const struct thread *self);

// The size of a team when nothing sets one. It is worked out once.
unsigned default_team_size(void);
