// Neither libgomp nor libomp stops such a producer, so a program may rely on it to go on: its tasks
// may wait for a signal that it gives at the end, or for a lock that it holds. The producer
// therefore runs no task while it is held, and it is held only while its children are completing.
#include "core/task/backlog.h"

#include "os/clock.h"

enum {
    BACKLOG_LIMIT = 96 * 1024,
    BACKLOG_RESUMED = 88 * 1024,
    NAP = 200 * MICROSECOND,
    // After this long with no child complete, the tasks are taken to be waiting for their producer.
    STALL = 1500 * MILLISECOND,
};

// A producer that has gone on past the limit is not held again until it is back below it. Nor is
// one held while an event is pending, since it may be the one to fulfil it.
void backlog_check(struct thread *self) {
    const struct member *member = self->member;
    uint32_t backlog = task_incomplete_children(self->task);
    if (backlog < BACKLOG_LIMIT || backlog >= BACKLOG_LIMIT + BACKLOG_CHECK_INTERVAL ||
        member->alone || member->tasks.usual_floor == UINT_MAX)
        return;
    int64_t progress_ns = clock_ns();
    while (backlog > BACKLOG_RESUMED && !load_relaxed(&member->team->tasks.events_pending)) {
        wait_nap(&self->waiter, NAP);
        uint32_t now_left = task_incomplete_children(self->task);
        if (now_left < backlog) progress_ns = clock_ns();
        if (clock_ns() - progress_ns > STALL) return;
        backlog = now_left;
    }
}
