#include "core/task/schedule.h"

#include "core/cancel.h"
#include "core/task/spawn.h"
#include "os/clock.h"

enum {
    // A steal costs its victim several cache misses. Work that is shorter than this does not make
    // up for them, so the thief then rests, for twice as long each time.
    WORTHWHILE_STEAL = 700,
    WORTHWHILE_TASK = 50, // For each further task of a batch.
    // From a long queue a thief takes one task in this many, up to a limit.
    BATCH_SHARE = 8,
    LARGEST_BATCH = 32,
    SHORTEST_REST = 250,
    LONGEST_REST = 16 * MICROSECOND,
    LONG_ANCESTRY = 64,
};

NOINLINE void task_wake_thief(struct team *team) {
    for (uint32_t kind = SLEEP_ANY_TASK; kind <= SLEEP_SOME_TASKS; kind++) {
        if (!load_relaxed(&team->sleepers.count[kind])) continue;
        // Workers that the team has left out come last, and stop listening once they are woken.
        for (unsigned i = 0; i < team->member_count; i++) {
            struct waiter *waiter = &team->seats[i]->waiter;
            if (load_relaxed(&waiter->state) == kind && waiter_rouse(waiter) && i < team->size)
                return;
        }
    }
}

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
static void run(struct thread *self, struct task *task) {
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

// A thief asks this before it has the task, which may be gone and its memory reused. The answer
// then does not matter, because the claim will fail.
bool task_descends_from(const struct task *task, const struct task *scope) {
    if (!scope) return true;
    int64_t steps = (int64_t)load_relaxed(&task->depth) - load_relaxed(&scope->depth);
    if (steps <= 0) return false;
    while (task && steps--) task = task_parent(task);
    return task == scope;
}

// Running all that the task leaves behind keeps the deque free of anything outside the scope.
static void run_foreign(struct thread *self, struct task *task, int64_t mark) {
    do {
        run(self, task);
    } while ((task = deque_pop(&self->member->deque, mark)));
}

static void rest(struct victims *victims, int64_t now) {
    victims->rest_ns = (int64_t)min_u64(max_u64(2 * victims->rest_ns, SHORTEST_REST), LONGEST_REST);
    victims->next_ns = now + victims->rest_ns;
}

// The tasks of one steal, oldest first.
struct loot {
    unsigned count;
    struct task *tasks[LARGEST_BATCH];
};

static void take(struct loot *loot, struct task *task) {
    task_prefetch(task);
    loot->tasks[loot->count++] = task;
}

// More from the same deque, while its line is at hand. Only for a thief that may run any task.
static void take_batch(struct loot *loot, struct deque *deque) {
    int64_t wanted = deque_size(deque) / BATCH_SHARE;
    if (wanted > LARGEST_BATCH) wanted = LARGEST_BATCH;
    int64_t position;
    for (struct task *task; loot->count < wanted && (task = deque_peek(deque, &position)) &&
                            deque_claim(deque, position);)
        take(loot, task);
}

static bool steal(struct member *member, const struct task *scope, struct loot *loot) {
    bool refused = false;
    loot->count = 0;
    for (unsigned i = 0; i < member->victims.count; i++) {
        struct deque *deque = &member_victim(member, i)->deque;
        int64_t position;
        for (struct task *task; (task = deque_peek(deque, &position));) {
            __builtin_prefetch(&task->depth);
            __builtin_prefetch(&task->parent);
            if (!member_may_take(member, scope)) return false;
            if (!task_descends_from(task, scope)) {
                refused = true;
                break;
            }
            if (!deque_claim(deque, position)) continue;
            take(loot, task);
            if (!scope) take_batch(loot, deque);
            return true;
        }
    }
    if (refused) rest(&member->victims, clock_ns());
    return false;
}

// All but the first go into the thief's own deque, where others can take them in turn.
static void run_stolen(struct thread *self, const struct loot *loot) {
    struct member *member = self->member;
    int64_t start = clock_ns();
    int64_t mark = deque_bottom(&member->deque);
    for (unsigned i = loot->count; i-- > 0;) {
        EMIT(EVENT_TASK_STEAL, NULL, loot->tasks[i], 0);
        if (i) task_push(member, loot->tasks[i]);
    }
    run_foreign(self, loot->tasks[0], mark);
    int64_t end = clock_ns();
    if (end - start < WORTHWHILE_STEAL + (int64_t)(loot->count - 1) * WORTHWHILE_TASK) {
        rest(&member->victims, end);
    } else {
        member->victims.rest_ns = member->victims.next_ns = 0;
    }
}

static bool is_resting(struct victims *victims) {
    if (victims->next_ns && clock_ns() >= victims->next_ns) victims->next_ns = 0;
    return victims->next_ns;
}

// `wait` is NULL, or the wait to interrupt for the task. A thread that is about to sleep, or that
// will not look again, looks everywhere.
static bool run_one(struct thread *self, const struct task *scope, struct wait *wait) {
    struct member *member = self->member;
    struct task *task;
    struct loot loot;
    if (unlikely(load_relaxed(&member->team->inbox.levels)) && (task = inbox_take(member, scope))) {
        if (wait) wait_end(wait);
        if (task->flags & TASK_ONLY_FULFILLED) {
            task_complete_detached(self, task);
        } else {
            run_foreign(self, task, deque_bottom(&member->deque));
        }
    } else if ((task = deque_pop(&member->deque, self->task->mark))) {
        if (wait) wait_end(wait);
        run(self, task);
    } else if ((!wait || wait->announced || !is_resting(&member->victims)) &&
               steal(member, scope, &loot)) {
        if (wait) wait_end(wait);
        run_stolen(self, &loot);
    } else {
        return false;
    }
    return true;
}

bool task_run_available(struct thread *self, const struct task *scope) {
    return load_relaxed(&self->member->team->has_tasks) && run_one(self, scope, NULL);
}

NOINLINE void work_or_pause_slowly(struct thread *self, struct wait *wait,
                                   const struct task *scope) {
    if (!run_one(self, scope, wait)) wait_pause(wait);
}

NOINLINE void task_await_descendants_slowly(struct thread *self) {
    struct task *task = self->task;
    struct wait wait = wait_begin(&self->member->seat.waiter, SLEEP_ANY_TASK);
    while (task_outstanding(task)) work_or_pause(self, &wait, NULL);
    wait_end(&wait);
}

NOINLINE void taskwait_slowly(const void *caller) {
    struct thread *self = thread_current();
    struct task *task = self->task;
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, SYNC_TASKWAIT);
    struct wait wait = wait_begin(&self->member->seat.waiter, SLEEP_SOME_TASKS);
    while (task_incomplete_children(task)) work_or_pause(self, &wait, task);
    wait_end(&wait);
    if (task->flags & TASK_HAS_EXTRAS) dependences_forget(task);
    EMIT(EVENT_SYNC_END, caller, NULL, SYNC_TASKWAIT);
}
