#include "sync/fiber.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/context.h"
#include "os/futex.h"
#include "os/guard.h"
#include "os/threads.h"
#include "os/traps.h"
#include "sync/crew.h"
#include "sync/wait.h"

enum {
    PATIENCE_FOR_WAIT = 2 * MILLISECOND,
    PARK_STACK = 64 * 1024,             // Enough for the C library's signal handlers.
    PATIENCE_FOR_OWN = MILLISECOND / 2, // Before a kernel thread runs another fiber than its own.
};

static struct waiter *waiter_of(struct fiber *fiber) {
    return CONTAINER_OF(fiber, struct waiter, fiber);
}

static void *claim(struct fiber *fiber) {
    return load_seq_cst(&fiber->stack) ? exchange_acquire(&fiber->stack, NULL) : NULL;
}

// The four functions below run on a parked kernel thread, whose thread-local data is lent.

static void ring_bell(struct fiber *fiber) {
    add_seq_cst(&fiber->bell, 1);
    futex_wake(&fiber->bell);
}

// A fiber that runs elsewhere keeps that kernel thread from its own fiber, which may in turn run on
// a third. Since this kernel thread runs none, the chain ends at one that is suspended.
static struct fiber *claim_displaced(struct fiber *home, void **stack) {
    struct fiber *fiber = home;
    for (unsigned left = load_relaxed(&load_relaxed(&home->crew)->size); left; left--) {
        fiber = load_relaxed(&fiber->carrier);
        if (!load_seq_cst(&fiber->host) && (*stack = claim(fiber))) return fiber;
    }
    return NULL;
}

static struct fiber *await_fiber(struct fiber *home, void **stack) {
    for (bool has_waited = false;;) {
        uint32_t bell = load_seq_cst(&home->bell);
        bool is_lent = load_seq_cst(&home->host) != NULL;
        if (!is_lent && (*stack = claim(home))) return home;
        struct fiber *displaced = !is_lent && has_waited ? claim_displaced(home, stack) : NULL;
        if (displaced) return displaced;
        futex_wait(&home->bell, bell, is_lent ? 0 : PATIENCE_FOR_OWN);
        has_waited = !is_lent;
    }
}

static void stay_parked(void *argument) {
    for (struct fiber *home = argument;;) {
        fence_seq_cst(); // Between the leaver's `stack`, and the state of whoever is to resume it.
        struct fiber *host = load_relaxed(&home->host);
        if (home->leaver != home) {
            ring_bell(home->leaver);
        } else if (host && exchange_seq_cst(&waiter_of(host)->state, AWAKE) != AWAKE) {
            futex_wake(&waiter_of(host)->state);
        }
        void *stack;
        struct fiber *next = await_fiber(home, &stack);
        store_relaxed(&next->carrier, home);
        store_relaxed(&home->trap, home->has_trap && next != home);
        os_context_switch(&home->park_stack, stack, load_relaxed(&next->thread_pointer), true);
    }
}

// Returns when some kernel thread has resumed the fiber.
static ALWAYS_INLINE void suspend(struct fiber *self, void *stack, const struct fiber *owner) {
    if (unlikely(
            os_context_switch(&self->stack, stack, load_relaxed(&owner->thread_pointer), false)))
        os_context_restore_signals(self->signal_mask);
    struct fiber *carrier = load_relaxed(&self->carrier);
    if (carrier != self) store_relaxed(&carrier->trap, carrier->has_trap);
}

static void park_carrier(struct fiber *self) {
    struct fiber *carrier = load_relaxed(&self->carrier);
    self->signal_mask = os_context_block_signals();
    store_relaxed(&carrier->trap, false);
    carrier->leaver = self;
    chaos_point();
    suspend(self, load_relaxed(&carrier->park_stack), carrier);
}

static bool prepare(struct fiber *self) {
    if (!self->park_memory && !(self->park_memory = malloc(PARK_STACK))) return false;
    store_relaxed(&self->park_stack,
                  os_context_make(self->park_memory, PARK_STACK, stay_parked, self));
    if (!load_relaxed(&self->thread_id)) store_relaxed(&self->thread_id, os_thread_id());
    store_relaxed(&self->thread_pointer, os_thread_pointer());
    self->signal_mask = self->planned_signals = os_context_signals();
    struct crew *crew = load_relaxed(&self->crew);
    if (crew->sets_traps && !(self->has_trap = os_trap_attach(&self->trap))) return false;
    return self == crew->leader ||
           (os_thread_digest() == crew->digest && os_signal_stack() == OS_NO_SIGNAL_STACK);
}

// The planner sees `engaged`, or else the fiber sees the planner's newest plan. Returns whether it
// has seen one. A planner that has just looked may still make one after that.
static bool engage(struct fiber *self) {
    store_seq_cst(&self->engaged, true);
    struct fiber *host = load_seq_cst(&self->host);
    chaos_point();
    if (!host) return false;
    if (!prepare(self)) {
        crew_refuse(load_relaxed(&self->crew));
        store_seq_cst(&self->host, NULL);
    } else if (host != self) {
        park_carrier(self);
    }
    return true;
}

static void disengage(struct fiber *self) {
    if (self->has_trap) os_trap_attach(NULL);
    self->has_trap = false;
    store_relaxed(&self->trap, false);
    store_seq_cst(&self->engaged, false);
}

static void set_switching(struct fiber *self, bool switching) {
    fence_compiler();
    store_relaxed(&self->switching, switching);
    fence_compiler();
}

NOINLINE void fiber_follow_plan(struct fiber *self) {
    set_switching(self, true);
    if (!(load_relaxed(&self->engaged) || engage(self)) || !load_acquire(&self->host)) {
        if (!fiber_is_home(self)) park_carrier(self);
        if (fiber_is_home(self)) disengage(self);
    }
    set_switching(self, false);
}

// A trap would end a thread that has blocked its signal, so the host must know its mask. That takes
// a system call, unless its trap has stayed set, which shows that it has made none since. A host
// that does make calls has its trap cleared for some turns, since a trap costs more than asking.
static NOINLINE bool mask_is_as_planned(struct fiber *host) {
    enum { TURNS_WITHOUT_TRAP = 32 };
    host->turns_without_trap =
        host->turns_without_trap ? host->turns_without_trap - 1 : TURNS_WITHOUT_TRAP;
    if (os_context_signals() == host->planned_signals) return true;
    crew_dissolve(load_relaxed(&host->crew));
    return false;
}

static bool may_take_guests(struct fiber *host) {
    return !host->has_trap || load_relaxed(&host->trap) || mask_is_as_planned(host);
}

// A host is resumed even when it is asleep, since it sleeps for the whole ring.
ALWAYS_INLINE bool fiber_pass_on(struct fiber *self) {
    set_switching(self, true);
    struct fiber *host = load_relaxed(&self->carrier);
    for (struct fiber *next = self;
         (next = load_relaxed(&next->next)) != self && load_relaxed(&next->host) == host;) {
        if (next != host && load_seq_cst(&waiter_of(next)->state) != AWAKE) continue;
        if (self == host && load_relaxed(&next->stack) && unlikely(!may_take_guests(self))) break;
        chaos_point();
        void *stack = claim(next);
        if (!stack) continue;
        store_relaxed(&next->carrier, host);
        suspend(self, stack, next);
        if (self->turns_without_trap && fiber_is_home(self)) store_relaxed(&self->trap, false);
        set_switching(self, false);
        if (unlikely(!load_relaxed(&self->host))) fiber_follow_plan(self);
        return true;
    }
    set_switching(self, false);
    return false;
}

void fiber_go_home(struct fiber *self, int64_t patience_ns) {
    int64_t start = clock_ns();
    do {
        if (load_relaxed(&self->host)) os_yield(); // Somebody is in the middle of ending the plan.
        fiber_follow_plan(self);
        // The fiber that is on its home may be spinning for it, and so never come to a wait.
        if (patience_ns && !fiber_is_home(self) && clock_ns() - start > PATIENCE_FOR_WAIT)
            os_trap_spring(load_relaxed(&self->thread_id));
    } while (!fiber_is_home(self) && clock_ns() - start < patience_ns);
}

void fiber_notify(struct fiber *fiber) {
    struct waiter *waiter = waiter_of(fiber);
    store_relaxed(&waiter->quick_polls, 0);
    if (!load_seq_cst(&fiber->engaged) || load_relaxed(&fiber->host)) return;
    ring_bell(fiber);
    if (exchange_seq_cst(&waiter->state, AWAKE) != AWAKE) futex_wake(&waiter->state);
}

void fiber_reset(struct fiber *fiber) {
    store_relaxed(&fiber->host, NULL);
    store_relaxed(&fiber->stack, NULL);
    store_relaxed(&fiber->carrier, fiber);
    store_relaxed(&fiber->engaged, false);
    store_relaxed(&fiber->thread_id, 0);
    store_relaxed(&fiber->trap, false);
    fiber->has_trap = false;
}
