#include "core/task/spawn.h"

#include "base/alloc.h"
#include "core/task/schedule.h"

enum {
    QUEUE_FLOOR = 256,
    // A producer with this many unfinished children waits for half of them.
    BACKLOG_LIMIT = 16384,
    BACKLOG_CHECK_INTERVAL = 256,
};

// A recursion keeps two tasks queued for each time that its work must be halved to fill the team.
void task_set_floors(struct member *member, bool queues) {
    unsigned size = member_team_size(member);
    member->queue_floor = queues ? max_u64(QUEUE_FLOOR, 4 * (uint64_t)size) : 0;
    member->recursion_floor = 2 * (31 - __builtin_clz(size));
}

// Two words precede the payload: its allocation, and its header. It is aligned here, since glibc
// does not reuse a freed block for an aligned request of the same size, and the heap would churn.
static void *far_payload(struct task *task, size_t size, size_t alignment) {
    alignment = max_u64(alignment, CACHE_LINE);
    size_t prefix = 2 * sizeof(void *);
    char *allocation = reallocate(NULL, 1, prefix + alignment + size, "the data of a task");
    void **payload = (void **)align_up((uintptr_t)allocation + prefix, alignment);
    payload[-2] = allocation;
    payload[-1] = task;
    task->flags |= TASK_FAR_PAYLOAD;
    return payload;
}

// The blocks of every class but the first are aligned to a pair of lines.
NOINLINE struct task *task_create_large(struct thread *self, task_body *body, size_t size,
                                        size_t alignment, unsigned flags) {
    for (unsigned size_class = 1; size_class < TASK_SIZES && alignment <= LINE_PAIR; size_class++)
        if (size <= task_block_size(size_class) - sizeof(struct task))
            return task_create_in_class(self, body, size_class, flags);
    struct task *task = task_create_in_class(self, body, 0, flags);
    task->payload = far_payload(task, size, alignment);
    return task;
}

struct task_extras *task_extras(struct thread *self, struct task *task) {
    _Static_assert(sizeof(struct task_extras) <= LINE_PAIR, "extras fit a small block");
    if (!(task->flags & TASK_HAS_EXTRAS)) {
        task->extras = pool_take(&self->pools[POOL_SMALL]);
        *task->extras = (struct task_extras){.block = task->extras->block};
        task->flags |= TASK_HAS_EXTRAS;
    }
    return task->extras;
}

// No barrier may follow for a thread that is alone, so it leaves nothing queued behind it.
static void run_leftovers(struct thread *self) {
    if (!self->member->queue_floor && !task_parent(self->task))
        while (task_run_available(self, self->task)) continue;
}

NOINLINE void task_end_inline_slowly(struct thread *self, struct task *task) {
    task_count(task);
    task_body_ended(self, task); // No later sibling exists yet, so it releases none.
    run_leftovers(self);
}

static ALWAYS_INLINE void run_inline(struct thread *self, struct task *task) {
    task_begin_inline(self, task);
    task_invoke(self, task, task_parent(task));
    task_end_inline(self, task);
}

NOINLINE void task_defer(struct thread *self, struct task *task) {
    task_count(task);
    task_push(self->member, task);
}

// It never waits while an event is pending: the producer itself may be the one to fulfil it.
static NOINLINE void hold_back(struct thread *self) {
    struct task *producer = self->task;
    if (task_incomplete_children(producer) < BACKLOG_LIMIT) return;
    struct wait wait = wait_begin(&self->member->seat.waiter, SLEEP_SOME_TASKS);
    while (task_incomplete_children(producer) > BACKLOG_LIMIT / 2) {
        if (!load_relaxed(&self->member->team->events_pending)) {
            work_or_pause(self, &wait, producer);
            continue;
        }
        wait_end(&wait);
        if (!task_run_available(self, producer)) break;
    }
    wait_end(&wait);
}

static void defer_after(struct thread *self, struct task *task,
                        const struct dependence_list *dependences) {
    task_count(task);
    if (dependences_register(self, task, dependences)) task_enqueue(self->member, task);
    if (++self->member->dependent_tasks % BACKLOG_CHECK_INTERVAL == 0) hold_back(self);
    run_leftovers(self);
}

static bool should_run_now(struct thread *self, const struct task *task) {
    if (!task->priority) return task_should_run_now(self);
    const struct member *member = self->member;
    return load_relaxed(&member->team->inbox.count) >= member->queue_floor &&
           self->task->inline_depth < MAX_INLINE_DEPTH;
}

static NOINLINE void submit_unusual(struct thread *self, struct task *task,
                                    const struct dependence_list *dependences, const void *caller) {
    bool undeferred = task->flags & TASK_UNDEFERRED || self->task->flags & TASK_FINAL;
    EMIT(EVENT_TASK_CREATE, caller, task,
         (undeferred ? CREATION_UNDEFERRED : 0) | (dependences ? CREATION_DEPENDS : 0));
    if (dependences) EMIT(EVENT_TASK_DEPENDENCES, caller, dependences, 0);

    // A task that is complete before its next sibling exists need not be in the table.
    bool outlasts = task->flags & (TASK_DETACHED | TASK_TARGET);
    if (undeferred) {
        if (dependences) dependences_await(self, dependences);
        if (dependences && task->flags & TASK_DETACHED)
            dependences_register(self, task, dependences);
        run_inline(self, task);
    } else if (dependences) {
        if (!outlasts && should_run_now(self, task) &&
            dependences_are_met(self->task, dependences)) {
            run_inline(self, task);
        } else {
            defer_after(self, task, dependences);
        }
    } else if (should_run_now(self, task)) {
        run_inline(self, task);
    } else {
        task_count(task);
        task_enqueue(self->member, task);
    }
}

ALWAYS_INLINE void task_submit(struct thread *self, struct task *task,
                               const struct dependence_list *dependences, const void *caller) {
    if (dependences || unlikely(task->flags & (TASK_UNDEFERRED | TASK_WATCHED) || task->priority)) {
        submit_unusual(self, task, dependences, caller);
    } else if (task_should_run_now(self)) {
        task_begin_inline(self, task);
        task->body(task->payload);
        task_end_inline(self, task);
    } else {
        task_defer(self, task);
    }
}

void task_begin_undeferred(struct thread *self, struct task *task, const void *caller) {
    task->flags |= TASK_UNDEFERRED;
    EMIT(EVENT_TASK_CREATE, caller, task, CREATION_UNDEFERRED);
    task_begin_inline(self, task);
    if (likely(!hooks_on)) return;
    hooks_emit(EVENT_TASK_BEGIN, NULL, task, (uintptr_t)task_parent(task));
    hooks_emit(EVENT_BODY_CALL, NULL, NULL, 0);
}

void task_end_undeferred(struct thread *self, struct task *task) {
    EMIT(EVENT_TASK_END, NULL, task, task_parent(task));
    task_end_inline(self, task);
}
