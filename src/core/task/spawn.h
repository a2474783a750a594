// Creating tasks, and deciding whether each is queued or run on the spot.
#pragma once

#include "core/task/depend.h"
#include "core/task/finish.h"
#include "core/task/group.h"

enum {
    // Recursion this deep, with this few children, needs no more than a few tasks in the queue.
    RECURSION_DEPTH = 4,
    RECURSION_CHILDREN = 16,
    // Past this a task is queued, so that a chain of tasks cannot overflow the stack.
    MAX_INLINE_DEPTH = 64,
};

static inline size_t task_block_size(unsigned size_class) {
    return size_class ? (size_t)LINE_PAIR << size_class : sizeof(struct task) + CACHE_LINE;
}

static inline bool task_watched(void) { return hooks_on || settings.cancellation; }

// Unless it `queues`, a member runs each task at once, and leaves none for a barrier.
void task_set_floors(struct member *member, bool queues);
struct task *task_create_large(struct thread *self, task_body *body, size_t size, size_t alignment,
                               unsigned flags);

static ALWAYS_INLINE struct task *task_take_header(struct thread *self, unsigned size_class,
                                                   unsigned flags) {
    struct task *parent = self->task;
    struct task *task = pool_take(&self->pools[POOL_TASK + size_class]);
    store_relaxed(&task->parent, parent);
    store_relaxed(&task->depth, load_relaxed(&parent->depth) + 1);
    store_relaxed(&task->reported, 0);
    task->counted = 0;
    task->icvs = parent->icvs;
    task->group = parent->group;
    task->flags = flags | (parent->flags & (TASK_FINAL | TASK_WATCHED));
    task->priority = task->inline_depth = 0;
    task->spawned = task->lock_id = 0;
    return task;
}

// A child of the current task, whose payload is the rest of its block.
static ALWAYS_INLINE struct task *task_create_in_class(struct thread *self, task_body *body,
                                                       unsigned size_class, unsigned flags) {
    struct task *task = task_take_header(self, size_class, flags);
    task->body = body;
    task->self = task;
    task->payload = task + 1;
    return task;
}

// A child of the current task. The caller fills `payload`, may set `priority`, and submits it.
static ALWAYS_INLINE struct task *task_create(struct thread *self, task_body *body, size_t size,
                                              size_t alignment, unsigned flags) {
    if (unlikely(size > CACHE_LINE || alignment > CACHE_LINE))
        return task_create_large(self, body, size, alignment, flags);
    return task_create_in_class(self, body, 0, flags);
}

// Whether a new child of the current task had better run at once: a task that is run on the spot
// costs a third of a queued one. The queue is first filled to a floor, which is high enough for
// programs whose tasks wait for later siblings. In a recursion the oldest tasks, which are the ones
// that thieves want, are already queued, so there the floor is low, unless the new task might
// want a lock that its creator holds.
static ALWAYS_INLINE bool task_should_run_now(struct thread *self) {
    struct task *parent = self->task;
    const struct member *member = self->member;
    bool recursion = load_relaxed(&parent->depth) >= RECURSION_DEPTH &&
                     parent->spawned++ < RECURSION_CHILDREN && !self->locks_held;
    int64_t floor = recursion ? member->recursion_floor : member->queue_floor;
    return (deque_size(&member->deque) >= floor && parent->inline_depth < MAX_INLINE_DEPTH) ||
           parent->flags & TASK_FINAL;
}

// Makes its parent, and the parent's taskgroup, wait for it.
static inline void task_count(struct task *task) {
    struct task *parent = task_parent(task);
    parent->counted += ONE_INCOMPLETE + ONE_UNRETIRED;
    if (parent->flags & TASK_OWNS_GROUP) {
        task->flags |= TASK_IN_GROUP;
        task->group->counted++;
    }
}

static inline void task_enter(struct thread *self, struct task *task) {
    store_relaxed(&task->runner, self->member);
    task->mark = deque_bottom(&self->member->deque);
    self->task = task;
}

// A task that runs on the spot is counted only if something of it outlives its body.
static ALWAYS_INLINE void task_begin_inline(struct thread *self, struct task *task) {
    task->inline_depth = self->task->inline_depth + 1;
    task_enter(self, task);
}

void task_end_inline_slowly(struct thread *self, struct task *task);

static ALWAYS_INLINE void task_end_inline(struct thread *self, struct task *task) {
    self->task = task_parent(task);
    if (likely(!(task->flags & (TASK_HAS_EXTRAS | TASK_FAR_PAYLOAD)) && !task_outstanding(task))) {
        pool_put(&task->block);
    } else {
        task_end_inline_slowly(self, task);
    }
}

// Runs `body` as a task, on data that needs no copy. The current task must not be TASK_WATCHED.
static ALWAYS_INLINE void task_call(struct thread *self, task_body *body, void *data,
                                    unsigned flags) {
    struct task *task = task_take_header(self, 0, flags);
    task_begin_inline(self, task);
    body(data);
    task_end_inline(self, task);
}

// Queues a task that has no priority and is not TASK_WATCHED.
void task_defer(struct thread *self, struct task *task);

// Runs or queues any task. `dependences` may be NULL.
void task_submit(struct thread *self, struct task *task, const struct dependence_list *dependences,
                 const void *caller);

// For a front end that calls the body of an undeferred task itself.
void task_begin_undeferred(struct thread *self, struct task *task, const void *caller);
void task_end_undeferred(struct thread *self, struct task *task);
