#include "core/task/schedule.h"

#include "core/cancel.h"
#include "core/task/spawn.h"
#include "core/task/thief.h"
#include "os/clock.h"

enum {
    LONG_ANCESTRY = 64,
    // A thread that sees only tasks which it may not run looks again after a time between these.
    SHORTEST_NAP = 200 * MICROSECOND,
    LONGEST_NAP = 8 * MILLISECOND,
};

COLD void task_invoke_watched(struct thread *self, struct task *task, struct task *previous) {
    EMIT(EVENT_TASK_BEGIN, NULL, task, previous);
    if (task->flags & (TASK_CLEANS_UP | TASK_DETACHED) ||
        !task_is_cancelled(self->member->team, task)) {
        hooks_call_body(task->body, task->payload);
    } else {
        EMIT(EVENT_TASK_DISCARD, NULL, task, 0);
    }
    EMIT(EVENT_TASK_END, NULL, task, previous);
}

// Runs a task that was queued, and then each sibling that the one before made ready.
static ALWAYS_INLINE void run_here(struct thread *self, struct task *task) {
    struct task *previous = self->task;
    do {
        if (unlikely(load_relaxed(&task->depth) >= LONG_ANCESTRY))
            task_shorten_ancestry(self, task);
        task_enter(self, task);
        task_invoke(self, task, previous);
        self->task = previous;
        task = task_body_ended(self, task);
    } while (task);
}

static NOINLINE void run(struct thread *self, struct task *task) { run_here(self, task); }

// A descendant that the wait does not need lies above the tasks that it does, so it moves to the
// inbox. With this many queued, libgomp would have run it on the spot.
static NOINLINE bool set_aside(struct thread *self, const struct scope *scope, struct task *task) {
    const struct member *member = self->member;
    if (scope_includes(scope, task) ||
        load_relaxed(&member->team->tasks.inbox.count) >= member->tasks.usual_floor)
        return false;
    inbox_post(self, task, task->flags & TASK_DEPENDS);
    return true;
}

// Each peer's own order: libgomp takes the oldest task at a barrier, and otherwise both take the
// newest. The order decides how many tasks pile up, and so which of them are run on the spot.
static ALWAYS_INLINE struct task *take_own(struct thread *self, const struct scope *scope) {
    struct deque *deque = &self->member->tasks.deque;
    struct task *task;
    if (!scope && self->member->tasks.as_libgomp) {
        int64_t position;
        while ((task = deque_peek(deque, &position)) && !deque_claim(deque, position)) continue;
        return task;
    }
    do {
        task = deque_pop(deque, self->task->mark);
    } while (task && scope && scope->only_awaited && unlikely(task_parent(task) != scope->task) &&
             set_aside(self, scope, task));
    return task;
}

// Looks everywhere. Sets `*refused` if it sees a task that it may not take.
static struct task *sweep(struct thread *self, const struct scope *scope, bool *refused) {
    const struct team *team = self->member->team;
    struct task *task = NULL;
    *refused = load_seq_cst(&team->tasks.roots[ROSTER_WORK].bits) & BOARD_INBOX;
    if (*refused) task = inbox_take(self, scope);
    if (!task) task = take_own(self, scope);
    return task ? task : thief_sweep(self->member, scope, refused);
}

bool task_run_available(struct thread *self) {
    struct scope scope = {.task = self->task};
    bool refused;
    if (!board_work(self->member->team)) return false;
    if (inbox_complete_fulfilled(self, &scope)) return true;
    struct task *task = sweep(self, &scope, &refused);
    if (task) run(self, task);
    return task;
}

static void nap(struct thief *thief, struct waiting *wait) {
    int32_t callers_limit = wait->nap_ns;
    thief->nap_ns =
        (int32_t)min_u64(max_u64(2 * (uint64_t)thief->nap_ns, SHORTEST_NAP), LONGEST_NAP);
    wait->nap_ns = thief->nap_ns;
    wait_pause(wait);
    wait->nap_ns = callers_limit;
}

// Steps 2 to 4 of board.h, for a thread that has announced its sleep.
static NOINLINE void sweep_or_sleep(struct thread *self, struct waiting *wait,
                                    const struct scope *scope) {
    struct member *member = self->member;
    struct team *team = member->team;
    enum roster roster = scope ? ROSTER_CHOOSY : ROSTER_IDLE;
    bool refused;
    roster_add(member, roster);
    struct task *task = sweep(self, scope, &refused);
    bool sleeps = !task && !refused;
    if (sleeps) {
        member->tasks.thief.nap_ns = 0;
        wait_pause(wait);
    }
    bool called = !roster_remove(member, roster);
    if (called) sub_seq_cst(&team->tasks.called, 1);
    if (called && !task) task = sweep(self, scope, &refused);

    unsigned calls = task ? 2 * board_shows_work(team) : called && refused;
    while (calls--) board_call(team, member_number(member));
    if (task) {
        member->tasks.thief.nap_ns = 0;
        wait_end(wait);
        run(self, task);
    } else if (!sleeps && !load_relaxed(&team->tasks.inbox.fulfilled)) {
        nap(&member->tasks.thief, wait);
    }
}

// A task from a teammate, or from the inbox, is looked for only now and then.
static void probe_or_pause(struct thread *self, struct waiting *wait, const struct scope *scope) {
    struct member *member = self->member;
    if (thief_is_resting(&member->tasks.thief)) {
        wait_pause(wait);
        return;
    }
    int64_t probed_ns = clock_ns();
    bool inbox_is_busy = false;
    struct task *task =
        board_work(member->team) & BOARD_INBOX ? inbox_try_take(self, scope, &inbox_is_busy) : NULL;
    if (inbox_is_busy) {
        thief_lost_race(member);
    } else if (!task) {
        task = thief_probe(member, scope);
    }
    if (!task) {
        wait_pause(wait);
        return;
    }
    int64_t found_ns = clock_ns();
    wait_end(wait);
    run(self, task);
    thief_judge(member, probed_ns, found_ns);
}

// Whether the inbox comes ahead of the member's own deque.
static bool prefers_inbox(const struct member *member, const struct scope *scope) {
    return scope ? inbox_holds_awaited(scope) : deque_size(&member->tasks.deque) > 0;
}

NOINLINE void work_or_pause_slowly(struct thread *self, struct waiting *wait,
                                   const struct scope *scope) {
    struct member *member = self->member;
    struct task *task = NULL;
    if (!scope && !member_is_current(member)) {
        wait_pause(wait); // A worker that the team has left out, or that is about to be launched.
        return;
    }
    if (unlikely(board_work(member->team) & BOARD_INBOX)) {
        if (load_relaxed(&member->team->tasks.inbox.fulfilled)) wait_end(wait);
        if (inbox_complete_fulfilled(self, scope)) return;
        if (prefers_inbox(member, scope)) task = inbox_take(self, scope);
    }
    if (task || (task = take_own(self, scope))) {
        wait_end(wait);
        run(self, task);
    } else if (wait->announced) {
        sweep_or_sleep(self, wait, scope);
    } else {
        probe_or_pause(self, wait, scope);
    }
}

NOINLINE void task_await_descendants_slowly(struct thread *self) {
    struct task *task = self->task;
    struct waiting wait = wait_begin(&self->waiter);
    while (task_outstanding(task)) work_or_pause(self, &wait, NULL);
    wait_end(&wait);
}

static NOINLINE void await_children(struct thread *self, const struct scope *scope) {
    struct waiting wait = wait_begin(&self->waiter);
    while (task_incomplete_children(scope->task)) work_or_pause(self, &wait, scope);
    wait_end(&wait);
}

NOINLINE void taskwait_slowly(const void *caller) {
    struct thread *self = thread_current();
    struct task *task = self->task;
    struct scope scope = scope_of_children(self);
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, SYNC_TASKWAIT);
    store_relaxed(&task->in_taskwait, true);
    // Most often all the children are still in the thread's own deque.
    for (struct task *child; task_incomplete_children(task);) {
        if (unlikely(board_work(self->member->team) & BOARD_INBOX) ||
            !(child = take_own(self, &scope))) {
            await_children(self, &scope);
            break;
        }
        run_here(self, child);
    }
    store_relaxed(&task->in_taskwait, false);
    if (task->flags & TASK_HAS_EXTRAS) dependences_forget(task);
    EMIT(EVENT_SYNC_END, caller, NULL, SYNC_TASKWAIT);
}

// libgomp runs nothing here, so its programs may yield with a lock that their tasks want.
void taskyield(struct thread *self) {
    if (!self->member->tasks.as_libgomp) task_run_available(self);
}
