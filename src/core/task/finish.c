// A child reports to its parent. While the parent's body is suspended on the child's own thread,
// that is a plain subtraction from `counted`; otherwise it is an atomic addition to `reported`.
// A parent that completes before its children subtracts `counted` from `reported`, which is then
// minus what is outstanding, so the child that brings it to zero retires the parent. Before that
// subtraction `reported` only grows from zero. It wraps after 2^32 children, so a child that finds
// such a value also makes sure that the parent has no runner.
#include "core/task/finish.h"

#include <stdlib.h>

#include "core/task/depend.h"
#include "core/task/group.h"

void task_drop_extras(struct thread *self, struct task *task) {
    dependences_forget(task);
    for (struct icv_copy *copy = task->extras->icv_copies, *older; copy; copy = older) {
        older = copy->older;
        free(copy);
    }
    thread_release(self, &task->extras->block);
    task->flags &= ~TASK_HAS_EXTRAS;
}

void task_free(struct thread *self, struct task *task) {
    if (unlikely(task->flags & TASK_HAS_EXTRAS)) task_drop_extras(self, task);
    if (unlikely(task->flags & TASK_FAR_PAYLOAD)) free(((void **)task->payload)[-2]);
    thread_release(self, &task->block);
}

static bool has_ended(const struct task *parent) { return !load_relaxed(&parent->runner); }

// Returns whether that leaves a completed parent with nothing outstanding. `group` is NULL or one
// that the parent has open. Neither may be touched after its report.
static ALWAYS_INLINE bool report(struct thread *self, struct task *parent, struct taskgroup *group,
                                 uint64_t amount) {
    struct member *runner = load_relaxed(&parent->runner);
    if (runner == self->member) {
        if (group) group->counted--;
        parent->counted -= amount;
        return false;
    }
    chaos_point();
    if (group) add_seq_cst(&group->reported, 1);
    if (add_seq_cst(&parent->reported, amount) + amount == 0 && has_ended(parent)) return true;
    if (runner) waiter_wake(&runner->seat.waiter);
    return false;
}

static ALWAYS_INLINE void retire(struct thread *self, struct task *task, uint64_t completion) {
    for (;;) {
        struct task *parent = task_parent(task);
        struct taskgroup *group = task->flags & TASK_IN_GROUP ? task->group : NULL;
        task_free(self, task);
        if (!report(self, parent, group, completion + ONE_UNRETIRED)) return;
        task = parent;
        completion = 0;
    }
}

static NOINLINE void complete_before_children(struct thread *self, struct task *task,
                                              uint64_t completion) {
    store_relaxed(&task->runner, NULL);
    if (completion) report(self, task_parent(task), NULL, completion);
    uint64_t counted = task->counted;
    chaos_point();
    if (sub_acq_rel(&task->reported, counted) == counted) retire(self, task, 0);
}

static ALWAYS_INLINE struct task *complete(struct thread *self, struct task *task, bool to_inbox) {
    struct task *next = NULL;
    if (task->flags & TASK_DEPENDS) next = dependences_release(self, task->node, to_inbox);
    uint64_t completion = task->flags & TASK_ADOPTED ? 0 : ONE_INCOMPLETE;
    if (likely(!task_outstanding(task))) {
        retire(self, task, completion);
    } else {
        complete_before_children(self, task, completion);
    }
    return next;
}

struct task *task_body_ended(struct thread *self, struct task *task) {
    if (unlikely(task->flags & TASK_DETACHED)) {
        store_relaxed(&task->runner, NULL);
        if (sub_acq_rel(&task->extras->awaited, 1) != 1) return NULL;
        sub_relaxed(&self->member->team->events_pending, 1);
    }
    return complete(self, task, false);
}

void task_complete_detached(struct thread *self, struct task *task) {
    sub_relaxed(&self->member->team->events_pending, 1);
    complete(self, task, true);
}

// Where each task starts the next and ends, none could retire before the last. An ancestor that
// waits for this task alone is in no queued task's ancestry, so no thief can be misled by its loss.
NOINLINE void task_shorten_ancestry(struct thread *self, struct task *task) {
    for (;;) {
        struct task *parent = task_parent(task);
        uint64_t owed = ONE_UNRETIRED + (task->flags & TASK_ADOPTED ? 0 : ONE_INCOMPLETE);
        if (load_acquire(&parent->reported) != -owed || !has_ended(parent)) return;
        if (parent->flags & TASK_HAS_EXTRAS && parent->extras->icv_copies) return;
        task->flags |= TASK_ADOPTED | (parent->flags & TASK_IN_GROUP);
        store_relaxed(&task->parent, task_parent(parent));
        store_relaxed(&task->depth, load_relaxed(&parent->depth));
        task_free(self, parent);
    }
}
