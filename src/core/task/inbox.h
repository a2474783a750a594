// A team's queue for the tasks that no deque can take: those with a priority, and those that a
// thread outside the team, or inside an unrelated task, has made ready.
#pragma once

#include "core/task/task.h"
#include "sync/lock.h"

enum { INBOX_LEVELS = 64 };

struct inbox {
    _Atomic uint64_t levels; // A bit for each stack that is not empty. Written under the lock.
    _Atomic unsigned count;  // Written under the lock.
    struct lock lock;
    struct task *stacks[INBOX_LEVELS];
};

// The level for the value of a priority clause.
uint8_t inbox_level(int priority);

// Any thread may post.
void inbox_post(struct team *team, struct task *task);

// The most urgent task that descends from `scope`, or any if that is NULL.
struct task *inbox_take(struct member *member, const struct task *scope);
