#include "core/task/spawn.h"

#include "base/alloc.h"
#include "core/task/backlog.h"
#include "core/task/schedule.h"

enum {
    // libomp queues up to this many tasks for each thread, and none in a team of one.
    LLVM_QUEUE = 256,
    // libgomp queues this many times the team's size in all, and none outside parallel regions.
    GNU_QUEUE_PER_THREAD = 64,
    // How far tasks that are run on the spot may nest, in number and in bytes of stack.
    NEST_DEPTH = 64,
    NEST_BYTES = 256 * 1024,
};

static unsigned usual_floor(const struct member *member, bool as_libgomp) {
    if (as_libgomp)
        return max_u64(LLVM_QUEUE, (uint64_t)GNU_QUEUE_PER_THREAD * member_team_size(member) + 1);
    if (member->alone || !settings.task_deferral) return 0;
    return settings.task_throttling ? LLVM_QUEUE : UINT_MAX;
}

void member_tasks_reset(struct member *member, bool as_libgomp) {
    struct member_tasks *tasks = &member->tasks;
    tasks->as_libgomp = as_libgomp;
    tasks->floor = tasks->usual_floor = usual_floor(member, as_libgomp);
}

// libgomp's limit is for the whole team. So whenever a deque has grown by LLVM_QUEUE tasks, its
// owner counts those of its teammates too, and stops at that size if the team has enough.
static NOINLINE void task_review_floor(struct member *member, int64_t size) {
    int64_t total = 0;
    for (unsigned i = 0; i < member_team_size(member); i++)
        total += deque_size(&team_member(member->team, i)->tasks.deque);
    if (total > member->tasks.usual_floor) member->tasks.floor = size;
}

// Where every task is to run at once, a program may count on that for as deep as its stack allows.
static COLD bool has_half_its_stack(struct thread *self, uintptr_t frame) {
    enum { LARGEST_STACK = 64 << 20 }; // Without a limit, the first thread's seems endless.
    if (!self->stack.high) self->stack = os_stack_bounds();
    uintptr_t high = (uintptr_t)self->stack.high, size = high - (uintptr_t)self->stack.low;
    return high - frame < min_u64(size, LARGEST_STACK) / 2;
}

NOINLINE bool task_may_nest(struct thread *self) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (self->task->inline_depth == 1) self->nest_base = frame;
    if (self->task->inline_depth < NEST_DEPTH && frame + NEST_BYTES > self->nest_base) return true;
    return !self->member->tasks.floor && has_half_its_stack(self, frame);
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

NOINLINE void task_own_icvs(struct thread *self, struct task *task) {
    struct task_extras *extras = task_extras(self, task);
    extras->icvs = *task->icvs;
    task->icvs = &extras->icvs;
    task->flags |= TASK_OWNS_ICVS;
}

// No barrier may follow for a thread that is alone, so it leaves nothing queued behind it.
static void run_leftovers(struct thread *self) {
    if (!self->member->tasks.floor && !task_parent(self->task))
        while (task_run_available(self)) continue;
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

// The current task may wait for what it posts.
static NOINLINE void post_child(struct thread *self, struct task *task) {
    task_extras(self, self->task);
    inbox_post(self, task, true);
}

// A task that is queued only for want of stack goes to the inbox, which gives the oldest first.
// On top of a full deque, each step of a list walk would bury the item of the step before.
NOINLINE void task_defer(struct thread *self, struct task *task) {
    struct member *member = self->member;
    task_count(task);
    if (unlikely(self->task->inline_depth) &&
        deque_size(&member->tasks.deque) >= member->tasks.floor) {
        post_child(self, task);
        return;
    }
    int64_t size = task_push(member, task);
    if (size == 0) {
        member->tasks.floor = member->tasks.usual_floor;
    } else if (unlikely(size % LLVM_QUEUE == 0) && member->tasks.as_libgomp) {
        task_review_floor(member, size);
    }
}

static void defer_after(struct thread *self, struct task *task,
                        const struct dependence_list *dependences) {
    task_count(task);
    if (dependences_register(self, task, dependences)) task_enqueue(self, task);
    backlog_grew(self);
    run_leftovers(self);
}

static bool should_run_now(struct thread *self, const struct task *task) {
    if (!task->priority) return task_should_run_now(self);
    const struct member *member = self->member;
    return load_relaxed(&member->team->tasks.inbox.count) >= member->tasks.usual_floor &&
           (!self->task->inline_depth || task_may_nest(self));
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
    } else if (task->priority) {
        task_count(task);
        post_child(self, task);
    } else {
        task_defer(self, task);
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
