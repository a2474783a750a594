// A task: a header, and after it a payload that only the front end understands.
//
// A task *completes* when its body has ended and its event, if it has one, is fulfilled. It
// *retires* when its children have retired too, and only then is its memory reused: so the
// ancestors of a queued task can always be read. `taskwait` waits for children to complete;
// taskgroups and barriers wait for them to retire. No counter is shared by a whole team.
#pragma once

#include "base/heap.h"
#include "base/pool.h"
#include "core/icv.h"
#include "hooks/state.h"

enum task_flag {
    // Given at creation.
    TASK_UNDEFERRED = 1 << 0,
    TASK_FINAL = 1 << 1,     // Inherited.
    TASK_UNTIED = 1 << 2,    // For tools: every task is run as if tied.
    TASK_MERGEABLE = 1 << 3, // For tools.
    TASK_TARGET = 1 << 4,
    TASK_CLEANS_UP = 1 << 5, // Its body destroys copies, so it runs even when cancelled.
    // Kept by the core.
    TASK_WATCHED = 1 << 6,      // Inherited. A tool listens, or cancellation is on.
    TASK_DETACHED = 1 << 7,     // It has an event.
    TASK_DEPENDS = 1 << 8,      // `node` is set.
    TASK_HAS_EXTRAS = 1 << 9,   // `extras` is set.
    TASK_FAR_PAYLOAD = 1 << 10, // The payload has an allocation of its own.
    TASK_IN_GROUP = 1 << 11,    // `group` counts it.
    TASK_OWNS_GROUP = 1 << 12,  // It opened `group`.
    TASK_ADOPTED = 1 << 13,     // `parent` is a more distant ancestor.
    TASK_OWNS_ICVS = 1 << 14,   // `icvs` is its own copy, and its children get copies too.
    TASK_RESUMES = 1 << 15,     // For a front end: the body asks to be called again.
};

// A task's children are counted in one word: the incomplete above, the unretired below.
#define ONE_UNRETIRED ((uint64_t)1)
#define ONE_INCOMPLETE ((uint64_t)1 << 32)

typedef void task_body(void *payload);

struct task {
    // The first line is what other threads touch while it runs.
    struct block block;
    // Thieves read `parent` and `depth` of tasks that may have been reused.
    _Atomic(struct task *) parent;   // NULL in an implicit task.
    _Atomic(struct member *) runner; // While its body runs, or is suspended.
    // Children that finish on other threads add here. See task_outstanding.
    _Atomic uint64_t reported;
    struct dependence_node *node;
    task_body *body;
    void *payload;

    // The second belongs to whoever holds the task.
    uint64_t counted; // The children that it made, less those that finished on its own thread.
    const struct icvs *icvs;
    struct taskgroup *group; // The innermost one, which may be an ancestor's.
    int64_t mark;            // What lies at or above this in the runner's deque descends from it.
    _Atomic uint32_t depth;  // The number of its ancestors.
    uint16_t flags;
    _Atomic bool in_taskwait; // Thieves read it. It is false again before the task ends.
    uint8_t inline_depth;     // How many undeferred tasks it is the last of, up to 255.
    int32_t priority;         // 0 for none.
    uint32_t lock_id;         // 0 until it takes a nested lock.
    struct task_extras *extras;
    struct task *self; // The word before every payload leads to its header.
};
_Static_assert(sizeof(struct task) == LINE_PAIR, "a task's header is two lines");

// The tasks of an inbox that some wait may need. It is written under the inbox's lock.
typedef _Atomic(struct heap_node *) task_heap;

// What few tasks need.
struct task_extras {
    struct block block;
    struct dependence_table *table; // Of its children.
    task_heap ready_children;
    struct icvs icvs;         // Under TASK_OWNS_ICVS.
    struct team *team;        // Of a detached task.
    _Atomic unsigned awaited; // Of a detached task: its body and its event.
    struct task_tools tools;
};

struct thread;

// Makes them, zeroed, on the first call.
struct task_extras *task_extras(struct thread *self, struct task *task);

// Gives the task a copy of its control variables, which it may then change.
void task_own_icvs(struct thread *self, struct task *task);

static inline struct task *task_of_payload(void *payload) { return ((struct task **)payload)[-1]; }
static inline struct task *task_parent(const struct task *task) {
    return load_relaxed(&task->parent);
}

// For a task that another thread made: its header, and the start of its payload.
static inline void task_prefetch(const struct task *task) {
    prefetch_for_writing(task, sizeof *task + CACHE_LINE);
}

// For the task's runner. The acquire pairs with the children's reports.
static inline uint64_t task_outstanding(const struct task *task) {
    return task->counted - load_acquire(&task->reported);
}
static inline uint32_t task_incomplete_children(const struct task *task) {
    return task_outstanding(task) / ONE_INCOMPLETE;
}
