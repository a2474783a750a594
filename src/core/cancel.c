// A request is stamped with the epoch of the requester's next barrier. For a region that is the
// first barrier that will not complete. For a loop it is the barrier at the loop's end, so the
// request lapses there by itself and needs no second barrier to clear it.
#include "core/cancel.h"

#include "core/loop/loop.h"
#include "core/task/group.h"

static uint64_t stamp(const struct member *member) { return seat_next_epoch(&member->seat); }

static _Atomic uint64_t cancelled_groups; // In the whole process, ever.

// Thousands of groups may be open. So each remembers the count above at which it was last found to
// be clear, with all those around it, and a walk stops at the first for which that still holds.
static bool group_is_cancelled(struct taskgroup *innermost) {
    uint64_t count = load_acquire(&cancelled_groups);
    struct taskgroup *stop = innermost;
    while (stop && load_relaxed(&stop->known_uncancelled) != count &&
           !load_acquire(&stop->cancelled))
        stop = stop->outer;
    bool cancelled = stop && load_acquire(&stop->cancelled);
    for (struct taskgroup *group = innermost; group != stop; group = group->outer) {
        if (cancelled) {
            store_release(&group->cancelled, true);
        } else {
            store_relaxed(&group->known_uncancelled, count);
        }
    }
    return cancelled;
}

bool task_is_cancelled(const struct team *team, const struct task *task) {
    if (!settings.cancellation) return false;
    return group_is_cancelled(task->group) || load_acquire(&team->cancellation.region);
}

bool cancel_is_active(const struct thread *self, enum cancel_kind kind) {
    const struct member *member = self->member;
    switch (kind) {
    case CANCEL_PARALLEL: return load_acquire(&member->team->cancellation.region);
    case CANCEL_TASKGROUP: return task_is_cancelled(member->team, self->task);
    default: return load_acquire(&member->team->cancellation.loop) == stamp(member);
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
    if (!group) return;
    store_release(&group->cancelled, true);
    add_acq_rel(&cancelled_groups, 1);
}

bool cancel_request(struct thread *self, enum cancel_kind kind, const void *caller) {
    if (!settings.cancellation) return false;
    struct member *member = self->member;
    EMIT(EVENT_CANCEL_REQUEST, caller, NULL, kind);
    if (kind == CANCEL_PARALLEL) {
        uint64_t none = 0;
        cas_seq_cst(&member->team->cancellation.region, &none, stamp(member));
        team_wake_all(member->team);
    } else if (kind == CANCEL_TASKGROUP) {
        cancel_taskgroup(self->task->group);
    } else {
        store_release(&member->team->cancellation.loop, stamp(member));
    }
    leave(self, kind, caller);
    return true;
}
