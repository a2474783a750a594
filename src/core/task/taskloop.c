// One task stands for a range of the loop's tasks. It makes and runs them one by one, and gives
// half of what is left away whenever its thread's deque is empty. It waits for those halves, so
// the first range completes only when the whole loop has.
#include "core/task/taskloop.h"

#include "core/task/schedule.h"
#include "core/task/spawn.h"

// Ranges are split at once until each thread can have this many, in case the tasks are long.
enum { RANGES_PER_THREAD = 4, DEFAULT_TASKS_PER_THREAD = 8 };

// The first `longer` of the `count` tasks have one iteration more than `length`.
struct plan {
    struct taskloop loop;
    uint64_t count, length, longer;
    uint64_t longest_range;
};

struct task_range {
    const struct plan *plan;
    uint64_t begin, end;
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
    plan.longest_range = divide_up(plan.count, (uint64_t)RANGES_PER_THREAD * threads);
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

static void run_range(void *payload);

static void give_away(struct thread *self, struct task_range *range) {
    uint64_t middle = range->begin + (range->end - range->begin) / 2;
    struct task *task = task_create(self, run_range, sizeof *range, _Alignof(struct task_range), 0);
    *(struct task_range *)task->payload = (struct task_range){range->plan, middle, range->end};
    task_defer(self, task);
    range->end = middle;
}

// Runs tasks until the deque is empty. They use one header for as long as they leave it unchanged.
static void run_some(struct thread *self, struct task_range *range, const struct deque *watched) {
    const struct plan *plan = range->plan;
    struct task *task = create(self, &plan->loop);
    unsigned flags = task->flags;
    uint64_t index = range->begin;
    uint64_t begin = start_of(plan, index);
    task_begin_inline(self, task);
    do {
        uint64_t end = start_of(plan, ++index);
        plan->loop.prepare(&plan->loop, task->payload, begin, end);
        task->body(task->payload);
        begin = end;
    } while (index < range->end && task->flags == flags && !task_outstanding(task) &&
             (!watched || deque_size(watched) > 0));
    task_end_inline(self, task);
    range->begin = index;
}

static void run_range(void *payload) {
    struct thread *self = thread_peek();
    const struct deque *watched = self->member->alone ? NULL : &self->member->deque;
    struct task_range range = *(struct task_range *)payload;
    while (watched && range.end - range.begin > range.plan->longest_range) give_away(self, &range);
    while (range.begin < range.end) {
        if (watched && deque_size(watched) == 0 && range.end - range.begin > 1)
            give_away(self, &range);
        run_some(self, &range, watched);
    }
    taskwait(self, NULL);
}

static void run_plan(void *payload) {
    const struct plan *plan = payload;
    run_range(&(struct task_range){plan, 0, plan->count});
    if (plan->loop.dispose) plan->loop.dispose(&plan->loop);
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
        self->task->flags & (TASK_FINAL | TASK_WATCHED)) {
        create_each(self, &plan, caller);
    } else {
        struct task *task = task_create(self, run_plan, sizeof plan, _Alignof(struct plan), 0);
        *(struct plan *)task->payload = plan;
        task_submit(self, task, NULL, caller);
    }
    EMIT(EVENT_WORK_END, caller, NULL, WORK_TASKLOOP);
}
