// Cancellation.
#pragma once

#include "core/thread.h"

enum cancel_kind { CANCEL_PARALLEL, CANCEL_LOOP, CANCEL_SECTIONS, CANCEL_TASKGROUP };

// Both return whether the thread is to leave the construct.
bool cancel_request(struct thread *self, enum cancel_kind kind, const void *caller);
bool cancel_point(struct thread *self, enum cancel_kind kind, const void *caller);

// Whether it is in force, with no effect.
bool cancel_is_active(const struct thread *self, enum cancel_kind kind);

// Whether a task that has not begun is to be discarded.
bool task_is_cancelled(const struct team *team, const struct task *task);

// Whether the barrier of this epoch will never be complete.
static inline bool barrier_is_cancelled(const struct team *team, uint64_t epoch) {
    uint64_t stamp = load_acquire(&team->cancellation.region);
    return stamp && epoch >= stamp;
}
