// A team's queue for the tasks that no deque can take: those with a priority, those that must wait
// their turn while newer ones are run, and detached ones that a thread outside the team has
// fulfilled.
//
// A task lies in up to three heaps at once: the team's, its parent's and its taskgroup's. So a
// thread in any kind of wait finds the most urgent task for it without a search. Among equally
// urgent tasks the oldest is first.
#pragma once

#include "core/task/scope.h"
#include "core/thread.h"

// The priority that the value of a clause gives.
static inline int32_t task_priority(int32_t clause) {
    return clause <= 0 ? 0 : (int32_t)min_u64(clause, settings.max_task_priority);
}

// For a member of the team. If `parent_may_wait`, the task's parent must have its extras.
void inbox_post(struct thread *self, struct task *task, bool parent_may_wait);

// For any thread. All that is left of the task is to complete it.
void inbox_post_fulfilled(struct team *team, struct task *task);

// Completes one of those. Returns false if there is none that the member may take.
bool inbox_complete_fulfilled(struct thread *self, const struct scope *scope);

// Whether the inbox seems to hold a task that a wait with this scope, not NULL, is waiting for.
bool inbox_holds_awaited(const struct scope *scope);

// The most urgent task that the member may take, or NULL.
struct task *inbox_take(struct thread *self, const struct scope *scope);

// The same, but it gives up and sets `*is_busy` if another thread is at the inbox.
struct task *inbox_try_take(struct thread *self, const struct scope *scope, bool *is_busy);
