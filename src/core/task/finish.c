// How a task learns that its children are done.
//
// A parent adds each child to `counted`. A child that finishes while the parent is suspended on the
// same thread takes itself off `counted` again, which needs no atomic operation. Any other child
// adds itself to `reported`. What is outstanding is the difference of the two.
//
// A parent that completes before its children can no longer watch that difference. It subtracts
// `counted` from `reported` and adds ENDED, in one step. From then on the word is ENDED less what
// is outstanding, so the child that brings it to ENDED retires the parent. The word of a running
// parent can pass that value after 2^31 children, so such a child also checks that there is no
// runner.
#include "core/task/finish.h"

#include <stdlib.h>

#include "core/task/depend.h"
#include "core/task/group.h"

#define ENDED ((uint64_t)1 << 63)

void task_drop_extras(struct thread *self, struct task *task) {
    dependences_forget(task);
    thread_release(self, &task->extras->block);
    task->flags &= ~(TASK_HAS_EXTRAS | TASK_OWNS_ICVS);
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
    if (add_seq_cst(&parent->reported, amount) + amount == ENDED && has_ended(parent)) return true;
    if (runner) seat_wake(&runner->seat);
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
    if (add_acq_rel(&task->reported, ENDED - counted) == counted) retire(self, task, 0);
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
        sub_relaxed(&self->member->team->tasks.events_pending, 1);
    }
    return complete(self, task, false);
}

void task_complete_detached(struct thread *self, struct task *task) {
    sub_relaxed(&self->member->team->tasks.events_pending, 1);
    complete(self, task, true);
}

// A detached task has no runner before it completes. Its word is then still far from ENDED.
static bool is_near_ended(uint64_t reported) { return ENDED - reported < ENDED / 2; }

// Where each task starts the next and ends, none could retire before the last. So this task leaves
// each parent that has completed, and is counted by that parent's parent instead. Nobody else reads
// its ancestry, since it is in no queue and has no descendants yet.
NOINLINE void task_shorten_ancestry(struct thread *self, struct task *task) {
    for (;;) {
        struct task *parent = task_parent(task);
        if (!has_ended(parent) || !is_near_ended(load_acquire(&parent->reported))) return;
        struct task *grandparent = task_parent(parent);
        uint64_t owed = ONE_UNRETIRED + (task->flags & TASK_ADOPTED ? 0 : ONE_INCOMPLETE);
        sub_seq_cst(&grandparent->reported, ONE_UNRETIRED);
        if (parent->flags & TASK_IN_GROUP) sub_seq_cst(&task->group->reported, 1);
        task->flags |= TASK_ADOPTED | (parent->flags & TASK_IN_GROUP);
        store_relaxed(&task->parent, grandparent);
        store_relaxed(&task->depth, load_relaxed(&parent->depth));
        if (report(self, parent, NULL, owed)) retire(self, parent, 0);
    }
}
