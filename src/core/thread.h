// The runtime's state for one thread.
#pragma once

#include "core/folding.h"
#include "core/worker.h"
#include "os/stack.h"

enum pool_kind { POOL_TASK, TASK_SIZES = 4, POOL_NODE = TASK_SIZES, POOL_SMALL, POOL_KINDS };

// The clauses of a parallel construct.
struct parallel_clauses {
    bool as_libgomp;         // Its tasks are scheduled as libgomp does it, and otherwise as libomp.
    unsigned num_threads;    // 0 when not given.
    enum bind_policy bind;   // BIND_FALSE when not given.
    bool bind_is_inherited;  // As in libgomp: `bind` also serves the levels that no setting names.
    bool displays_on_stderr; // Under OMP_DISPLAY_AFFINITY, as libgomp does.
    bool program_calls_body; // For tools: no work is invoked on the primary thread.
    const unsigned *nested_threads; // The rest of a num_threads list. It lasts for the region.
    unsigned nested_thread_levels;
};

// For a front end that passes clauses ahead of their construct.
struct pending_clauses {
    bool any;
    struct parallel_clauses parallel;
    int strict_severity; // 0 unless num_threads is strict.
    const char *strict_message;
    unsigned num_teams, thread_limit;
};

// For a front end that passes the dependences of an undeferred task as a wait ahead of the task.
struct pending_dependences {
    const struct task *detached; // The last task that was given an event.
    const void *items;           // Of the wait that has followed, in the front end's form.
    int32_t count;
};

// Only its owner uses it, except where a field says otherwise. Threads are recycled but never
// freed, since others may still wake them, or return blocks to their pools.
struct thread {
    struct member *member; // In its innermost team.
    struct task *task;
    int32_t id; // Unique in the process.
    int place;  // Where it is bound; -1 if it is not.
    bool is_worker, is_helper;
    unsigned leading; // The regions of more than one thread that it is the primary thread of.
    // Stacks of the teams that it has led, so that each depth of nesting meets its own again.
    struct team *spare_teams, *spare_serial_teams;
    uintptr_t nest_base; // See task_may_nest.
    struct os_stack stack;
    struct pending_clauses pending;
    struct pending_dependences undeferred;
    uint64_t shown_affinity; // See affinity_display.c.
    struct thread_tools tools;
    int kernel_id; // A worker's os_thread_id.
    int first_cpu; // Where a worker started.
    // The pool writes these two. The first names the program's thread that it takes after.
    _Atomic unsigned lineage;
    struct thread *next_idle;
    struct worker worker;
    struct folding folding;

    // These last from one owner to the next.
    struct thread *next_known;
    struct waiter waiter;
    LINE_ALIGNED struct crew crew;
    struct pool pools[POOL_KINDS];
};

// A thread that has not used OpenMP has this, which looks like thread 0 of an initial team.
extern struct thread no_thread;
extern _Thread_local struct thread *current_thread;

// For queries: the result may be no_thread, whose team and task must not be changed, and whose
// task has no control variables.
static inline struct thread *thread_peek(void) {
    DROP_VECTOR_REGISTERS();
    struct thread *self = current_thread;
    DROP_VECTOR_REGISTERS("+r"(self));
    return self;
}

// Starts the runtime if need be, and makes the caller an initial thread.
struct thread *thread_adopt(void) __attribute__((cold));

static inline struct thread *thread_current(void) {
    struct thread *self = thread_peek();
    return likely(self != &no_thread) ? self : thread_adopt();
}

// For a routine that needs no runtime. It starts one only for the sake of an OMPT tool, since
// programs call any routine in order to get their tool started.
static inline struct thread *thread_for_query(void) {
    return unlikely(load_relaxed(&hooks_tool_waits)) ? thread_current() : thread_peek();
}

// Gives a block back to its pool, whoever owns that.
static inline void thread_release(struct thread *self, struct block *block) {
    if (likely((uintptr_t)block->home - (uintptr_t)self->pools < sizeof self->pools)) {
        pool_put(block);
    } else {
        pool_return(block);
    }
}

// The thread that has the member, or that had it last.
static inline struct thread *member_thread(const struct member *member) {
    return CONTAINER_OF(load_relaxed(&member->seat.waiter), struct thread, waiter);
}

// The state for a new thread, or NULL when there is no memory. Recycle it if no thread begins.
struct thread *thread_create(void);
void thread_recycle(struct thread *thread);

// Makes `self` the calling thread's state.
void thread_begin(struct thread *self);

// Gives back the workers of its own teams, and recycles it. The caller is then no OpenMP thread.
void thread_finish(struct thread *self);

// Makes the one system call, if the place is not the present one.
static inline void thread_move(struct thread *self, int place) {
    if (unlikely(self->place != place)) placement_bind(self->place = place);
}

// For the primary thread of a governed team, at the start of a region and at each of its barriers.
static ALWAYS_INLINE void folding_step(struct thread *self, struct team *team, bool begins_region) {
    if (unlikely(--self->folding.governor.countdown <= 0) || self->folding.is_active)
        folding_adjust(self, team, begins_region);
}

// The threads that the runtime knows.
unsigned thread_count(void);

// Workers go to sleep or, if `hard`, the caller's own and all idle ones end.
// Fails inside a region.
bool thread_pause(struct thread *self, bool hard);
