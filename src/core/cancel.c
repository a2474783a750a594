// A request is stamped with the epoch of the requester's next barrier. For a region that is the
// first barrier that will not complete. For a loop it is the barrier at the loop's end, so the
// request lapses there by itself and needs no second barrier to clear it.
#include "core/cancel.h"

#include "core/loop/loop.h"
#include "core/task/group.h"

static uint64_t stamp(const struct member *member) {
    return (uint64_t)1 << 32 | seat_next_epoch(&member->seat);
}

bool task_is_cancelled(const struct team *team, const struct task *task) {
    if (!settings.cancellation) return false;
    for (const struct taskgroup *group = task->group; group; group = group->outer)
        if (load_acquire(&group->cancelled)) return true;
    return load_acquire(&team->cancelled_at);
}

bool cancel_is_active(const struct thread *self, enum cancel_kind kind) {
    const struct member *member = self->member;
    switch (kind) {
    case CANCEL_PARALLEL: return load_acquire(&member->team->cancelled_at);
    case CANCEL_TASKGROUP: return task_is_cancelled(member->team, self->task);
    default: return load_acquire(&member->team->loop_cancelled_at) == stamp(member);
    }
}

static void leave(struct thread *self, enum cancel_kind kind, const void *caller) {
    if (kind == CANCEL_LOOP || kind == CANCEL_SECTIONS) loop_end(self->member, caller);
}

bool cancel_point(struct thread *self, enum cancel_kind kind, const void *caller) {
    if (!settings.cancellation || !cancel_is_active(self, kind)) return false;
    EMIT(EVENT_CANCEL_DETECTED, caller, NULL, kind);
    leave(self, kind, caller);
    return true;
}

static void cancel_taskgroup(struct taskgroup *group) {
    // The group that serves a construct's task reduction is not the one that the program means.
    if (group && group->implicit && group->outer) group = group->outer;
    if (group) store_release(&group->cancelled, true);
}

bool cancel_request(struct thread *self, enum cancel_kind kind, const void *caller) {
    if (!settings.cancellation) return false;
    struct member *member = self->member;
    EMIT(EVENT_CANCEL_REQUEST, caller, NULL, kind);
    if (kind == CANCEL_PARALLEL) {
        uint64_t none = 0;
        cas_seq_cst(&member->team->cancelled_at, &none, stamp(member));
        team_wake_all(member->team);
    } else if (kind == CANCEL_TASKGROUP) {
        cancel_taskgroup(self->task->group);
    } else {
        store_release(&member->team->loop_cancelled_at, stamp(member));
    }
    leave(self, kind, caller);
    return true;
}
