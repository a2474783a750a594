#include "core/task/detach.h"

#include "core/task/finish.h"
#include "core/task/inbox.h"

void task_detach(struct thread *self, struct task *task) {
    if (task->flags & TASK_DETACHED) {
        add_relaxed(&task->extras->awaited, 1);
        return;
    }
    struct task_extras *extras = task_extras(self, task);
    struct team *team = extras->team = self->member->team;
    task->flags |= TASK_DETACHED;
    store_relaxed(&extras->awaited, 2);
    add_relaxed(&team->tasks.events_pending, 1);
}

void task_fulfill(struct task *task, const void *caller) {
    struct thread *self = thread_peek();
    struct team *team = task->extras->team;
    EMIT(EVENT_TASK_FULFILL, caller, task, 0);
    chaos_point();
    if (sub_acq_rel(&task->extras->awaited, 1) != 1) return;
    if (self->member->team == team && member_is_current(self->member)) {
        task_complete_detached(self, task);
    } else {
        inbox_post_fulfilled(team, task);
    }
}
