// The mechanics of folding: several threads take turns on one kernel thread.
//
// A *fiber* is a thread's context (os/context.h), and its *home* is the kernel thread that it began
// on. A plan (sync/crew.h) puts fibers in rings, each under a *host*. At its next wait each other
// fiber of a ring, a *guest*, suspends itself, and its home parks: it moves to a small stack of its
// own, blocks all signals, and sleeps. From then on the host's kernel thread passes to the next
// fiber of the ring wherever one would wait.
//
// A suspended fiber has its stack pointer in `stack`. That is stored only when its kernel thread
// has left it, and whoever exchanges it for NULL resumes the fiber. So no fiber ever runs twice at
// once.
//
// When the plan ends, each parked kernel thread takes its own fiber back. One guest may be running,
// and may be waiting for the suspended host in a loop of the program's own. So a kernel thread that
// cannot get its own fiber runs the one that has been displaced by it, and the two change places
// when both have come to a wait. Every fiber that is ready so gets a kernel thread.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

struct fiber {
    // The planner writes these, and writes `host` last. It does so only while `engaged` is false.
    _Atomic(struct fiber *) host; // NULL when there is no plan for it. Anybody may end a plan.
    _Atomic(struct fiber *) next; // In its ring.
    _Atomic(struct fiber *) next_in_crew;
    _Atomic(struct crew *) crew;

    _Atomic(void *) stack;
    _Atomic(struct fiber *) carrier; // The fiber whose home it runs on. Its resumer writes it.
    // The owner writes these.
    _Atomic bool engaged;   // From when it has seen a plan, until it is at home without one.
    _Atomic bool switching; // A signal handler must leave it where it is.
    _Atomic uintptr_t thread_pointer;
    uint64_t
        signal_mask; // For a parked kernel thread that resumes it. A handler may have raised it.

    // These belong to its home.
    _Atomic int thread_id;
    _Atomic bool trap; // See os/traps.h. It is set while it runs another fiber than its own.
    bool has_trap;
    unsigned turns_without_trap;
    uint64_t planned_signals; // The mask that it had when it took up the plan.
    _Atomic bool resting;     // It sleeps, since no fiber of its ring is ready.
    _Atomic uint32_t bell;    // Anybody adds to it, to make the parked kernel thread look again.
    void *park_memory;
    _Atomic(void *) park_stack;
    struct fiber *leaver; // The fiber that it ran before it parked.

    // The overseer's own: what it saw of a host at its last ticks.
    struct watch {
        unsigned steps, ticks;
        int64_t first_run_ns, last_run_ns;
    } watch;
};

static inline bool fiber_is_involved(const struct fiber *fiber) {
    return load_relaxed(&fiber->host) || load_relaxed(&fiber->engaged);
}

static inline bool fiber_is_home(const struct fiber *fiber) {
    return load_relaxed(&fiber->carrier) == fiber;
}

// All of these are for the fiber itself.

// Acts on a new plan, or on the end of one. Afterwards it is at home, a guest, or without a plan
// and in the place of another.
void fiber_follow_plan(struct fiber *self);

// Lets the next fiber of the ring that is ready run. Returns false if there is none.
bool fiber_pass_on(struct fiber *self);

// For a fiber whose plan is ending: tries for about this long to get home.
void fiber_go_home(struct fiber *self, int64_t patience_ns);

// For anybody: tells the fiber that its plan has changed.
void fiber_notify(struct fiber *fiber);

// In the child of a fork, and for a thread that begins.
void fiber_reset(struct fiber *fiber);
