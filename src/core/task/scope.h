// Which tasks a waiting thread may start.
//
// At a barrier it may start any, and its scope is a null pointer. Elsewhere it starts only
// descendants of the task that it is suspended in; otherwise a task that holds a lock could be
// buried under one that wants it.
#pragma once

#include "core/team.h"

struct scope {
    struct task *task;
    struct taskgroup *group; // The one whose end it waits for, or NULL.
    // libgomp's taskwait runs only children, so a program may hold a lock across it that their
    // children want. This allows the children, and what they are waiting for in their turn.
    bool only_awaited;
};

// A thief asks this before it has the task, which may be gone and its memory reused. The answer
// then does not matter, because the claim will fail.
static inline bool scope_includes(const struct scope *scope, const struct task *task) {
    int64_t steps = (int64_t)load_relaxed(&task->depth) - load_relaxed(&scope->task->depth);
    if (steps <= 0) return false;
    while ((task = task_parent(task)) && --steps)
        if (scope->only_awaited && !load_relaxed(&task->in_taskwait)) return false;
    return task == scope->task;
}

// A thread that is still in a barrier may find a task of a teammate that has left it. It must not
// run that ahead of its own code after the barrier.
static inline bool member_is_behind(const struct member *member) {
    return member->tasks.gate && epoch_reached(member->tasks.gate, member->tasks.gate_epoch);
}

// Ask this after having seen the task, which was published after its region and its barrier began.
static inline bool member_may_take(const struct member *member, const struct scope *scope,
                                   const struct task *task) {
    if (scope) return scope_includes(scope, task) || !settings.task_scopes;
    return member_is_current(member) && !member_is_behind(member);
}
