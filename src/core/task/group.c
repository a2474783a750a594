#include "core/task/group.h"

#include "core/task/schedule.h"

_Static_assert(sizeof(struct taskgroup) <= LINE_PAIR, "a taskgroup fits a small block");

struct taskgroup *taskgroup_begin(struct thread *self, bool implicit, const void *caller) {
    struct task *task = self->task;
    struct taskgroup *group = pool_take(&self->pools[POOL_SMALL]);
    *group = (struct taskgroup){.block = group->block,
                                .outer = task->group,
                                .outer_reducing = taskgroup_reducing(task->group),
                                .implicit = implicit,
                                .outer_is_own = task->flags & TASK_OWNS_GROUP};
    task->group = group;
    task->flags |= TASK_OWNS_GROUP;
    EMIT(EVENT_TASKGROUP_BEGIN, caller, NULL, 0);
    return group;
}

struct taskgroup *taskgroup_wait(struct thread *self, const void *caller) {
    struct task *task = self->task;
    struct taskgroup *group = task->group;
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, SYNC_TASKGROUP);
    struct scope scope = {.task = task, .group = group};
    struct waiting wait = wait_begin(&self->waiter);
    while (group->counted != load_acquire(&group->reported)) work_or_pause(self, &wait, &scope);
    wait_end(&wait);
    EMIT(EVENT_SYNC_END, caller, NULL, SYNC_TASKGROUP);
    return group;
}

void taskgroup_close(struct thread *self) {
    struct task *task = self->task;
    struct taskgroup *group = task->group;
    task->group = group->outer;
    if (!group->outer_is_own) task->flags &= ~TASK_OWNS_GROUP;
    pool_put(&group->block);
}
