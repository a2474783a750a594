// Each thread arrives only when its implicit task's descendants have retired. Every task descends
// from some implicit task, so when all have arrived no task is left.
#include "core/barrier.h"

#include "core/cancel.h"
#include "core/locality.h"
#include "core/task/depend.h"
#include "core/task/schedule.h"

static ALWAYS_INLINE bool await_helping(struct seat *seat, const _Atomic uint64_t *word,
                                        uint64_t epoch, bool cancellable) {
    struct member *member = member_of(seat);
    struct thread *self = member_thread(member);
    struct waiting wait = wait_begin(&self->waiter);
    bool cancelled = false;
    member->tasks.gate = barrier_gate(seat, word);
    member->tasks.gate_epoch = epoch;
    while (!epoch_reached(word, epoch) && !cancelled) {
        chaos_point();
        cancelled = cancellable && barrier_is_cancelled(member->team, epoch);
        if (!cancelled) work_or_pause(self, &wait, NULL);
    }
    member->tasks.gate = NULL;
    wait_end(&wait);
    return !cancelled;
}

static bool await_plain(struct seat *seat, const _Atomic uint64_t *word, uint64_t epoch) {
    return await_helping(seat, word, epoch, false);
}

static bool await_unless_cancelled(struct seat *seat, const _Atomic uint64_t *word,
                                   uint64_t epoch) {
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
        seat->epoch++;
    } else if (met) {
        met = meet(seat, await_unless_cancelled);
    }
    if (met) member->next_base = 0;
    EMIT(EVENT_SYNC_END, caller, NULL, kind);
    return met;
}

static NOINLINE void barrier_with_survey(struct member *member) {
    locality_before_barrier(member);
    barrier_tree(&member->seat, await_plain);
    locality_after_barrier(member);
}

bool team_barrier(struct thread *self, enum sync_kind kind, const void *caller) {
    struct member *member = self->member;
    if (member_number(member) == 0 && member->team->is_governed && !member->alone)
        folding_step(self, member->team, false);
    if (unlikely(!member->plain)) return unusual_barrier(self, kind, caller);
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, kind);
    finish_tasks(self);
    member->next_base = 0;
    if (!member->seat.exchange && unlikely(seat_next_epoch(&member->seat) % SURVEY_INTERVAL == 0)) {
        barrier_with_survey(member);
    } else {
        meet(&member->seat, await_plain);
    }
    EMIT(EVENT_SYNC_END, caller, NULL, kind);
    return true;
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
