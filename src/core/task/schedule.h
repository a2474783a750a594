// Finding and running queued tasks.
//
// A thread that is suspended in a task, other than at a barrier, starts only that task's
// descendants; otherwise a task that holds a lock could be buried under one that wants it. That
// task is the `scope` below, and NULL allows any.
#pragma once

#include "core/thread.h"

void task_wake_thief(struct team *team);

static inline void task_push(struct member *member, struct task *task) {
    struct team *team = member->team;
    // Only the first task needs the fence. A thread that sleeps in spite of a later one has seen
    // the deque empty, and the owner will run what nobody steals.
    if (deque_push(&member->deque, task)) {
        if (!load_relaxed(&team->has_tasks)) store_relaxed(&team->has_tasks, true);
        fence_seq_cst();
    }
    if (unlikely(load_relaxed(&team->sleepers.count[SLEEP_ANY_TASK]) |
                 load_relaxed(&team->sleepers.count[SLEEP_SOME_TASKS])))
        task_wake_thief(team);
}

static inline void task_enqueue(struct member *member, struct task *task) {
    if (unlikely(task->priority)) {
        inbox_post(member->team, task);
    } else {
        task_push(member, task);
    }
}

void task_invoke_watched(struct thread *self, struct task *task, struct task *previous);

// Calls the body of the current task.
static inline void task_invoke(struct thread *self, struct task *task, struct task *previous) {
    if (unlikely(task->flags & TASK_WATCHED)) {
        task_invoke_watched(self, task, previous);
    } else {
        task->body(task->payload);
    }
}

// Whether a task that the member has just seen belongs where it waits. Inside a task it does.
static inline bool member_may_take(const struct member *member, const struct task *scope) {
    return scope || (member_is_current(member) && !member_is_behind(member));
}

bool task_descends_from(const struct task *task, const struct task *scope);

// Returns whether it found one.
bool task_run_available(struct thread *self, const struct task *scope);

void work_or_pause_slowly(struct thread *self, struct wait *wait, const struct task *scope);

// One turn of a waiting loop. A region that has made no task touches no task state.
static inline void work_or_pause(struct thread *self, struct wait *wait, const struct task *scope) {
    if (load_relaxed(&self->member->team->has_tasks)) {
        work_or_pause_slowly(self, wait, scope);
    } else {
        wait_pause(wait);
    }
}

void task_await_descendants_slowly(struct thread *self);

// For an implicit task at a barrier.
static inline void task_await_descendants(struct thread *self) {
    if (unlikely(task_outstanding(self->task))) task_await_descendants_slowly(self);
}

void taskwait_slowly(const void *caller);

// These two accept no_thread.
static inline void taskwait(struct thread *self, const void *caller) {
    if (task_incomplete_children(self->task) ||
        self->task->flags & (TASK_WATCHED | TASK_HAS_EXTRAS))
        taskwait_slowly(caller);
}

static inline void taskyield(struct thread *self) { task_run_available(self, self->task); }
