// Tasks that complete only when an event is fulfilled. The event is the task itself.
#pragma once

#include "core/thread.h"

// For a task that is not yet submitted, or for the current one.
void task_detach(struct thread *self, struct task *task);

// From any thread, before or after the body ends.
void task_fulfill(struct task *task, const void *caller);
