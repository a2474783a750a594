#include "core/task/detach.h"

#include "core/task/finish.h"

void task_detach(struct thread *self, struct task *task) {
    if (task->flags & TASK_DETACHED) {
        add_relaxed(&task->extras->awaited, 1);
        return;
    }
    struct task_extras *extras = task_extras(self, task);
    struct team *team = extras->team = self->member->team;
    task->flags |= TASK_DETACHED;
    store_relaxed(&extras->awaited, 2);
    // A producer that is held back must not sleep on: it may be the one to fulfil the event.
    if (add_seq_cst(&team->events_pending, 1) == 0 &&
        load_seq_cst(&team->sleepers.count[SLEEP_SOME_TASKS]))
        team_wake_all(team);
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
        task->flags |= TASK_ONLY_FULFILLED;
        inbox_post(team, task);
    }
}
