// Taskgroups. One counts only the children of the task that opened it: their retirement stands for
// all of their descendants.
#pragma once

#include "core/thread.h"

struct taskgroup {
    struct block block;
    struct taskgroup *outer;
    struct taskgroup *outer_reducing; // The nearest around it that has task reductions.
    _Atomic bool cancelled;
    bool implicit;     // It exists for a construct's task reduction.
    bool outer_is_own; // The same task opened `outer`.
    // The two front ends lay task reductions out differently.
    void *gnu_reductions, *llvm_reductions;
    // As in a task: the owner's thread writes the first, and other threads the second.
    _Alignas(CACHE_LINE) uint64_t counted;
    _Atomic uint64_t reported;
    task_heap ready;
    _Atomic uint64_t known_uncancelled; // See task_is_cancelled.
};

// The group itself or the nearest around it that has task reductions, or NULL. It may be NULL
// itself.
static inline struct taskgroup *taskgroup_reducing(struct taskgroup *group) {
    return !group || group->gnu_reductions || group->llvm_reductions ? group
                                                                     : group->outer_reducing;
}

struct taskgroup *taskgroup_begin(struct thread *self, bool implicit, const void *caller);

// Between these two a front end combines its reductions.
struct taskgroup *taskgroup_wait(struct thread *self, const void *caller);
void taskgroup_close(struct thread *self);

static inline void taskgroup_end(struct thread *self, const void *caller) {
    taskgroup_wait(self, caller);
    taskgroup_close(self);
}
