// Holding back a producer that is far ahead of its dependent tasks, to bound their memory.
#pragma once

#include "core/thread.h"

enum { BACKLOG_CHECK_INTERVAL = 1024 };

void backlog_check(struct thread *self);

// After the current task has queued a child with dependences.
static inline void backlog_grew(struct thread *self) {
    if (unlikely(++self->member->tasks.dependent_tasks % BACKLOG_CHECK_INTERVAL == 0))
        backlog_check(self);
}
