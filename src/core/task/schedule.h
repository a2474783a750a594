// Queueing tasks, and running them while a thread waits.
#pragma once

#include "core/task/board.h"
#include "core/task/inbox.h"

// Returns how many tasks the deque held before.
static inline int64_t task_push(struct member *member, struct task *task) {
    int64_t size = deque_push(&member->tasks.deque, task);
    member->tasks.thief.vain_probes = 0;
    if (unlikely(!roster_has(member, ROSTER_WORK))) board_advertise(member);
    return size;
}

// For a task with dependences or a priority, whose parent so has its extras.
static inline void task_enqueue(struct thread *self, struct task *task) {
    if (unlikely(task->priority)) {
        inbox_post(self, task, true);
    } else {
        task_push(self->member, task);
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

// The scope of a wait for some or all children of the current task.
static inline struct scope scope_of_children(const struct thread *self) {
    return (struct scope){.task = self->task, .only_awaited = self->member->tasks.as_libgomp};
}

// Runs one descendant of the current task. Returns whether it found one.
bool task_run_available(struct thread *self);

void work_or_pause_slowly(struct thread *self, struct waiting *wait, const struct scope *scope);

// One turn of a waiting loop. In a region that makes no tasks it reads one more word than a pause.
static inline void work_or_pause(struct thread *self, struct waiting *wait,
                                 const struct scope *scope) {
    if (board_work(self->member->team) || unlikely(wait->announced)) {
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

void taskyield(struct thread *self);
