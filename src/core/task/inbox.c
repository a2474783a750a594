#include "core/task/inbox.h"

#include "core/task/schedule.h"

enum { EXACT_LEVELS = 32, FULFILLED_LEVEL = INBOX_LEVELS - 1 };

// Larger priorities share a level with those within a factor of two.
uint8_t inbox_level(int priority) {
    if (priority > settings.max_task_priority) priority = settings.max_task_priority;
    if (priority < EXACT_LEVELS) return priority > 0 ? priority : 0;
    return EXACT_LEVELS + __builtin_clz(EXACT_LEVELS) - __builtin_clz(priority);
}

// The lock is held to the end: once the task is taken the region may end, and the team with it.
// Everybody is woken, as there is no telling who may run the task.
void inbox_post(struct team *team, struct task *task) {
    struct inbox *inbox = &team->inbox;
    unsigned level = task->flags & TASK_ONLY_FULFILLED ? FULFILLED_LEVEL : task->priority;
    lock_acquire(&inbox->lock);
    task->block.next = (struct block *)inbox->stacks[level];
    inbox->stacks[level] = task;
    store_relaxed(&inbox->levels, load_relaxed(&inbox->levels) | (uint64_t)1 << level);
    store_relaxed(&inbox->count, load_relaxed(&inbox->count) + 1);
    if (!load_relaxed(&team->has_tasks)) store_relaxed(&team->has_tasks, true);
    fence_seq_cst();
    if (load_relaxed(&team->sleepers.count[SLEEP_ANY_TASK]) |
        load_relaxed(&team->sleepers.count[SLEEP_SOME_TASKS]))
        team_wake_all(team);
    lock_release(&inbox->lock);
}

static struct task *take_from(struct inbox *inbox, unsigned level, const struct task *scope) {
    struct task *before = NULL;
    struct task *task = inbox->stacks[level];
    while (task && level != FULFILLED_LEVEL && !task_descends_from(task, scope)) {
        before = task;
        task = (struct task *)task->block.next;
    }
    if (!task) return NULL;
    if (before) {
        before->block.next = task->block.next;
    } else if (!(inbox->stacks[level] = (struct task *)task->block.next)) {
        store_relaxed(&inbox->levels, load_relaxed(&inbox->levels) & ~((uint64_t)1 << level));
    }
    store_relaxed(&inbox->count, load_relaxed(&inbox->count) - 1);
    return task;
}

NOINLINE struct task *inbox_take(struct member *member, const struct task *scope) {
    struct inbox *inbox = &member->team->inbox;
    struct task *task = NULL;
    lock_acquire(&inbox->lock);
    uint64_t levels = member_may_take(member, scope) ? load_relaxed(&inbox->levels) : 0;
    while (levels && !task) {
        unsigned level = 63 - __builtin_clzll(levels);
        levels ^= (uint64_t)1 << level;
        task = take_from(inbox, level, scope);
    }
    lock_release(&inbox->lock);
    return task;
}
