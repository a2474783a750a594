// Creating tasks, and deciding whether each is queued or run on the spot.
#pragma once

#include "core/task/depend.h"
#include "core/task/finish.h"
#include "core/task/group.h"

static inline size_t task_block_size(unsigned size_class) {
    return size_class ? (size_t)LINE_PAIR << size_class : sizeof(struct task) + CACHE_LINE;
}

static inline bool task_watched(void) { return hooks_on || settings.cancellation; }

// When a member joins a team, and when the team changes its size.
void member_tasks_reset(struct member *member, bool as_libgomp);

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
    task->inline_depth = 0;
    task->priority = 0;
    task->lock_id = 0;
    if (unlikely(parent->flags & TASK_OWNS_ICVS)) task_own_icvs(self, task);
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

// For a thread inside a task that was run on the spot: whether its stack has room for another.
bool task_may_nest(struct thread *self);

// Whether a new child of the current task runs at once. A program can tell: the child may want a
// lock that its creator holds, or wait for it. So it does only where the program's own runtime
// would have run it, which is when many tasks are queued already.
static ALWAYS_INLINE bool task_should_run_now(struct thread *self) {
    const struct task *parent = self->task;
    const struct member_tasks *tasks = &self->member->tasks;
    return parent->flags & TASK_FINAL || (deque_size(&tasks->deque) >= tasks->floor &&
                                          (likely(!parent->inline_depth) || task_may_nest(self)));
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
    task->mark = deque_bottom(&self->member->tasks.deque);
    self->task = task;
}

// A task that runs on the spot is counted only if something of it outlives its body.
static ALWAYS_INLINE void task_begin_inline(struct thread *self, struct task *task) {
    task->inline_depth = self->task->inline_depth + (self->task->inline_depth < UINT8_MAX);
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
