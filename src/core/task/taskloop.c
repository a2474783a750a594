// A taskloop's tasks are made only when a thread is about to run them. The loop is queued as one
// task for each thread, a *runner*, and each runner claims tasks from a shared counter, in rising
// order. No runner waits for another, since its thread may be needed for some other task.
//
// A runner claims several tasks at once when they prove to be tiny. It takes them one by one out of
// its *batch*, and so can any other runner. A runner leaves only when the counter and all batches
// are empty, so a long task holds up no other.
#include "core/task/taskloop.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "core/pace.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"
#include "os/clock.h"

enum {
    DEFAULT_TASKS_PER_THREAD = 8,
    FEWEST_TASKS_FOR_BATCHES = 16,
    NAP_WHILE_FILLING = 50 * MICROSECOND,
};

// The word is the index of the batch's next task, shifted up, plus BATCH_EMPTY less the number of
// tasks that are left. So adding BATCH_STEP takes a task, and the old word says whether there was
// one. Its runner stores a new batch only over an empty one.
struct batch {
    LINE_ALIGNED _Atomic uint64_t word;
};
enum { BATCH_SHIFT = 20, BATCH_EMPTY = 1 << 18, BATCH_STEP = (1 << BATCH_SHIFT) + 1 };

// Stands in a batch from before its runner claims tasks until it has stored them. It counts as
// empty, and a late add from another runner changes only its lower bits.
#define BATCH_FILLING ((uint64_t)1 << 63 | BATCH_EMPTY)

// The first `longer` of the `count` tasks have one iteration more than `length`.
struct plan {
    struct taskloop loop;
    uint64_t count, length, longer;
    unsigned runners;
    _Atomic unsigned runners_left; // The last one frees the plan.
    struct batch *batches;         // One for each runner; NULL if tasks are claimed singly.
    _Atomic bool has_batched;
    LINE_ALIGNED _Atomic uint64_t next; // The first task that no runner has claimed.
};

struct runner {
    struct plan *plan;
    unsigned number;
    uint64_t claimed_up_to;
    struct pace pace;
};

static struct plan make_plan(const struct taskloop *loop, unsigned threads) {
    struct plan plan = {.loop = *loop};
    uint64_t amount = max_u64(loop->amount, 1);
    if (loop->split == SPLIT_GRAINSIZE && loop->strict) {
        plan.count = divide_up(loop->trip_count, amount);
        plan.length = amount;
    } else {
        plan.count = loop->split == SPLIT_GRAINSIZE   ? max_u64(loop->trip_count / amount, 1)
                     : loop->split == SPLIT_NUM_TASKS ? amount
                     : threads == 1                   ? 1
                                    : (uint64_t)DEFAULT_TASKS_PER_THREAD * threads;
        plan.count = min_u64(plan.count, loop->trip_count);
        plan.length = loop->trip_count / plan.count;
        plan.longer = loop->trip_count % plan.count;
    }
    return plan;
}

// The first iteration of a task; for the task after the last, the trip count.
static uint64_t start_of(const struct plan *plan, uint64_t index) {
    return index == plan->count ? plan->loop.trip_count
                                : index * plan->length + min_u64(index, plan->longer);
}

static struct task *create(struct thread *self, const struct taskloop *loop) {
    return task_create(self, loop->body, loop->size, loop->alignment, loop->flags);
}

static bool batch_has_tasks(uint64_t word) { return word % (1 << BATCH_SHIFT) < BATCH_EMPTY; }

// Only those who have just seen a task in it add to a word, so an empty one does not overflow.
static bool take_from(struct batch *batch, uint64_t *index) {
    if (!batch_has_tasks(load_relaxed(&batch->word))) return false;
    uint64_t word = add_relaxed(&batch->word, BATCH_STEP);
    *index = word >> BATCH_SHIFT;
    return batch_has_tasks(word);
}

// A runner that fills its batch wakes nobody. It needs only moments, unless it loses its CPU.
static void await_filled(const struct batch *batch) {
    struct waiting wait = wait_begin(&thread_peek()->waiter);
    wait.nap_ns = NAP_WHILE_FILLING;
    while (load_relaxed(&batch->word) >= BATCH_FILLING) wait_pause(&wait);
    wait_end(&wait);
}

// Whoever finds the counter used up has acquired every claim, and so sees each batch or its mark.
static bool claim_from_counter(struct runner *runner, uint64_t *index) {
    struct plan *plan = runner->plan;
    uint64_t left = plan->count - runner->claimed_up_to;
    uint64_t size = plan->batches ? pace_next(&runner->pace, left, plan->runners) : 1;
    if (size > 1) {
        if (!load_relaxed(&plan->has_batched)) store_relaxed(&plan->has_batched, true);
        store_relaxed(&plan->batches[runner->number].word, BATCH_FILLING);
    }
    *index = add_acq_rel(&plan->next, size);
    runner->claimed_up_to = min_u64(*index + size, plan->count);
    bool has_task = *index < plan->count;
    if (size == 1) return has_task;
    uint64_t more = has_task ? runner->claimed_up_to - *index - 1 : 0;
    chaos_point();
    store_relaxed(&plan->batches[runner->number].word,
                  (*index + 1) << BATCH_SHIFT | (BATCH_EMPTY - more));
    return has_task;
}

static NOINLINE bool claim_more(struct runner *runner, uint64_t *index) {
    struct plan *plan = runner->plan;
    if (runner->claimed_up_to < plan->count && claim_from_counter(runner, index)) return true;
    for (unsigned i = 1; load_relaxed(&plan->has_batched) && i < plan->runners; i++) {
        struct batch *batch = &plan->batches[(runner->number + i) % plan->runners];
        await_filled(batch);
        if (take_from(batch, index)) return true;
    }
    return false;
}

static ALWAYS_INLINE bool claim(struct runner *runner, uint64_t *index) {
    struct plan *plan = runner->plan;
    if (plan->runners == 1) return (*index = runner->claimed_up_to++) < plan->count;
    return (plan->batches && take_from(&plan->batches[runner->number], index)) ||
           claim_more(runner, index);
}

// The tasks use one header for as long as they leave it unchanged.
static void run_tasks(struct thread *self, struct runner *runner) {
    const struct plan *plan = runner->plan;
    uint64_t index;
    for (bool more = claim(runner, &index); more;) {
        struct task *task = create(self, &plan->loop);
        unsigned flags = task->flags & ~TASK_OWNS_ICVS;
        task_begin_inline(self, task);
        do {
            plan->loop.prepare(&plan->loop, task->payload, start_of(plan, index),
                               start_of(plan, index + 1));
            task->body(task->payload);
            more = claim(runner, &index);
        } while (more && task->flags == flags && !task_outstanding(task));
        task_end_inline(self, task);
    }
}

static void run_runner(void *payload) {
    struct runner runner = *(struct runner *)payload;
    struct plan *plan = runner.plan;
    run_tasks(thread_peek(), &runner);
    if (sub_acq_rel(&plan->runners_left, 1) != 1) return;
    if (plan->loop.dispose) plan->loop.dispose(&plan->loop);
    free(plan);
}

// Returns false if there is no memory for the plan.
static bool create_runners(struct thread *self, const struct plan *draft, const void *caller) {
    const struct member *member = self->member;
    unsigned runners = member->alone ? 1 : min_u64(member_team_size(member), draft->count);
    bool has_batches = runners > 1 && draft->count / runners >= FEWEST_TASKS_FOR_BATCHES &&
                       draft->count < UINT64_MAX >> (BATCH_SHIFT + 2);
    struct plan *plan =
        try_allocate_lines(sizeof *plan + (has_batches ? runners : 0) * sizeof(struct batch));
    if (!plan) return false;
    *plan = *draft;
    plan->runners = runners;
    store_relaxed(&plan->runners_left, runners);
    plan->batches = has_batches ? (struct batch *)(plan + 1) : NULL;
    for (unsigned i = 0; has_batches && i < runners; i++)
        store_relaxed(&plan->batches[i].word, BATCH_EMPTY);
    for (unsigned i = 0; i < runners; i++) {
        struct task *task =
            task_create(self, run_runner, sizeof(struct runner), _Alignof(struct runner), 0);
        *(struct runner *)task->payload = (struct runner){.plan = plan, .number = i};
        task_submit(self, task, NULL, caller);
    }
    return true;
}

static void create_each(struct thread *self, const struct plan *plan, const void *caller) {
    for (uint64_t i = 0; i < plan->count; i++) {
        struct task *task = create(self, &plan->loop);
        task->priority = plan->loop.priority;
        plan->loop.prepare(&plan->loop, task->payload, start_of(plan, i), start_of(plan, i + 1));
        task_submit(self, task, NULL, caller);
    }
    if (plan->loop.dispose) plan->loop.dispose(&plan->loop);
}

void taskloop_run(struct thread *self, const struct taskloop *loop, const void *caller) {
    struct plan plan = {.loop = *loop};
    if (loop->trip_count) plan = make_plan(loop, member_team_size(self->member));
    EMIT(EVENT_WORK_BEGIN, caller,
         &((struct work_size){
             .count = loop->trip_count, .length = plan.length, .longer = plan.longer}),
         WORK_TASKLOOP);
    if (loop->eager || plan.count <= 1 || loop->priority || loop->flags & TASK_UNDEFERRED ||
        self->task->flags & (TASK_FINAL | TASK_WATCHED) || !create_runners(self, &plan, caller))
        create_each(self, &plan, caller);
    EMIT(EVENT_WORK_END, caller, NULL, WORK_TASKLOOP);
}
