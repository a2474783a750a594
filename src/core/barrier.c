// Each thread arrives only when its implicit task's descendants have retired. Every task descends
// from some implicit task, so when all have arrived no task is left.
#include "core/barrier.h"

#include "core/cancel.h"
#include "core/task/depend.h"
#include "core/task/schedule.h"

// Up to this size, threads add to the result themselves: that is fewer hand-offs than a tree.
enum { DIRECT_REDUCTION_SIZE = 4 };

static ALWAYS_INLINE bool await_helping(struct seat *seat, const _Atomic uint32_t *word,
                                        uint32_t epoch, bool cancellable) {
    struct member *member = member_of(seat);
    struct wait wait = wait_begin(&seat->waiter, SLEEP_ANY_TASK);
    bool cancelled = false;
    member->victims.gate = barrier_gate(seat, word);
    member->victims.gate_epoch = epoch;
    while (!epoch_reached(word, epoch) && !cancelled) {
        chaos_point();
        cancelled = cancellable && barrier_is_cancelled(member->team, epoch);
        if (!cancelled) work_or_pause(member->thread, &wait, NULL);
    }
    member->victims.gate = NULL;
    wait_end(&wait);
    return !cancelled;
}

static bool await_plain(struct seat *seat, const _Atomic uint32_t *word, uint32_t epoch) {
    return await_helping(seat, word, epoch, false);
}

static bool await_unless_cancelled(struct seat *seat, const _Atomic uint32_t *word,
                                   uint32_t epoch) {
    return await_helping(seat, word, epoch, true);
}

static ALWAYS_INLINE bool meet(struct seat *seat, await_epoch *await) {
    return seat->exchange ? barrier_exchange(seat, await) : barrier_tree(seat, await);
}

static void finish_tasks(struct thread *self) {
    task_await_descendants(self);
    if (unlikely(self->task->flags & TASK_HAS_EXTRAS)) dependences_forget(self->task);
}

static NOINLINE bool unusual_barrier(struct thread *self, enum sync_kind kind, const void *caller) {
    struct member *member = self->member;
    struct seat *seat = &member->seat;
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, kind);
    finish_tasks(self);
    // A thread that has cancelled the region never arrives, even where it comes to a barrier.
    bool met = !barrier_is_cancelled(member->team, seat_next_epoch(seat));
    if (met && member->alone) {
        seat->exchange_epoch++;
        seat->tree_epoch++;
    } else if (met) {
        met = meet(seat, await_unless_cancelled);
    }
    if (met) member->cursor.next_base = 0;
    EMIT(EVENT_SYNC_END, caller, NULL, kind);
    return met;
}

bool team_barrier(struct thread *self, enum sync_kind kind, const void *caller) {
    struct member *member = self->member;
    if (unlikely(!member->plain || hooks_on)) return unusual_barrier(self, kind, caller);
    finish_tasks(self);
    member->cursor.next_base = 0;
    return meet(&member->seat, await_plain);
}

// Whoever raises the team's count from the number of this construct runs it.
ALWAYS_INLINE bool single_begin(struct member *member, bool has_no_end, const void *caller) {
    _Atomic uint64_t *taken = &member->team->singles;
    uint64_t number = member->cursor.singles++;
    chaos_point();
    bool mine = member_team_size(member) == 1 ||
                (load_relaxed(taken) == number && cas_relaxed(taken, &number, number + 1));
    EMIT(EVENT_WORK_BEGIN, caller, &((struct work_size){.count = 1, .has_no_end = has_no_end}),
         mine ? WORK_SINGLE_EXECUTOR : WORK_SINGLE_OTHER);
    if (!mine) EMIT(EVENT_WORK_END, caller, NULL, WORK_SINGLE_OTHER);
    return mine;
}

void *team_broadcast(struct thread *self, void *data, const void *caller) {
    struct team *team = self->member->team;
    if (data) team->broadcast = data;
    return team_barrier(self, SYNC_BARRIER_INTERNAL, caller) ? team->broadcast : NULL;
}

// In a tree a thread lends its stack to its parent, which a cancelled region cannot allow. Tools
// see each thread add its own part, under the lock.
static bool reduces_by_tree(const struct member *member) {
    if (settings.deterministic_reduction) return !member->alone && !settings.cancellation;
    return member->plain && member_team_size(member) > DIRECT_REDUCTION_SIZE;
}

// NULL when no other thread adds to the result. The initial threads of a league are one reduction.
static struct lock *result_lock(const struct member *member) {
    struct team *team = member->team;
    if (team->is_initial && team->group->league) return &team->group->league->reduction_lock;
    return member->alone || reduces_by_tree(member) ? NULL : &team->reduction_lock;
}

enum reduction_duty reduction_begin(struct thread *self, void *data, combiner *combine, bool atomic,
                                    const void *caller) {
    struct member *member = self->member;
    if (reduces_by_tree(member)) {
        barrier_reduce(&member->seat, await_plain, data, combine);
        if (member_number(member)) return REDUCTION_TAKEN;
    }
    struct lock *lock = result_lock(member);
    if (lock && atomic && likely(!hooks_exact)) return REDUCTION_ATOMIC;
    if (lock) lock_acquire(lock);
    member->reducing = true;
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, SYNC_REDUCTION);
    return REDUCTION_PLAIN;
}

void reduction_end(struct thread *self, const void *caller) {
    if (!self->member->reducing) return;
    self->member->reducing = false;
    struct lock *lock = result_lock(self->member);
    EMIT(EVENT_SYNC_END, caller, NULL, SYNC_REDUCTION);
    if (lock) lock_release(lock);
}
