// Threads that run deferred target tasks on the host, beside the teams, as libomp's hidden helpers
// do. The task's creator goes on meanwhile, even in a team of one, and may wait for it in any way.
#pragma once

#include "core/thread.h"

// Whether a target task that the current task makes now may go to a helper.
bool helpers_are_available(const struct thread *self);

// For the body of such a task: has a helper call `body` with its payload, as an initial thread.
// The task completes after that. If no thread can be had, `body` is called at once.
void helpers_take_over(struct thread *self, task_body *body);
