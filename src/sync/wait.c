#include "sync/wait.h"

#include <sched.h>

#include "config/settings.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/threads.h"

enum {
    POLLS_PER_CLOCK = 64,
    // The adaptive policy spins for between the first and the last of these.
    SPIN_CONTESTED = 25 * MICROSECOND,
    SPIN_USUAL = 200 * MICROSECOND,
    SPIN_LONGEST = 2 * MILLISECOND,
    // In a long spin, in case the awaited thread is behind us on this CPU.
    YIELD_INTERVAL = 250 * MICROSECOND,
    // A yield that takes this long went to somebody who keeps a CPU for a whole time slice.
    YIELD_LOST = 700 * MICROSECOND,
    YIELD_BAN_LONGEST = 100 * MILLISECOND,
    // Threads that yield to each other look busy on one CPU, and the kernel is slow to part them.
    // It does put a thread that is woken on an idle CPU, so they sleep now and then: at first once
    // in this time, and less often while it does not help.
    PARTING_INTERVAL = 400 * MICROSECOND,
    PARTING_DOUBLINGS = 4,
    CROWDING_MEMORY = 8,
    CPU_MARKS = 1024,
};

unsigned relaxes_per_poll = 1;
static _Atomic int64_t policy;
static _Atomic unsigned hurries;

void wait_start(void) {
    relaxes_per_poll = cpu_relaxes_per_poll();
    wait_set_policy(settings.spin_ns);
}

int64_t wait_policy(void) { return load_relaxed(&policy); }
void wait_set_policy(int64_t spin_ns) { store_relaxed(&policy, spin_ns); }
void wait_hurry(void) { add_relaxed(&hurries, 1); }

// Each waiting thread leaves its mark on its CPU. To find another's mark there is to learn that
// the two take turns on it, so that spinning would only keep the other from running. This needs no
// system call, and holds whatever the cause: a large team, nesting, or a narrowed mask.
static bool cpu_is_shared(struct patience *patience) {
    static _Atomic(struct patience *) marks[CPU_MARKS];
    _Atomic(struct patience *) *mark = &marks[(unsigned)sched_getcpu() % CPU_MARKS];
    struct patience *last = load_relaxed(mark);
    if (last != patience) {
        store_relaxed(mark, patience);
        if (last) patience->crowding = CROWDING_MEMORY;
    } else if (patience->crowding) {
        patience->crowding--;
    }
    return patience->crowding;
}

// A sleeper that is woken gets its CPU back at once, while a yielder waits out the time slice of
// any busy thread. So after such a loss the thread does not yield for a while.
static void yield(struct wait *wait, int64_t now) {
    sched_yield();
    wait->yielded_ns = clock_ns();
    int64_t lost = wait->yielded_ns - now;
    if (lost > YIELD_LOST)
        wait->waiter->patience->yield_from_ns =
            wait->yielded_ns + (int64_t)min_u64(20 * lost, YIELD_BAN_LONGEST);
}

static bool time_to_part(struct patience *patience, int64_t now) {
    if (now < patience->part_at_ns) return false;
    patience->part_at_ns = now + (PARTING_INTERVAL << patience->partings);
    if (patience->partings < PARTING_DOUBLINGS) patience->partings++;
    return true;
}

// Spin longer when that would have saved the sleep, and less when others want the CPU.
static void adapt(struct patience *patience, int64_t waited, long preemptions) {
    uint64_t spin = patience->spin_ns ? patience->spin_ns : SPIN_USUAL;
    if (preemptions != patience->preemptions) {
        spin = max_u64(spin / 2, SPIN_CONTESTED);
    } else if (waited < SPIN_LONGEST) {
        spin = min_u64(max_u64(waited + waited / 2, SPIN_USUAL), SPIN_LONGEST);
    } else {
        spin = max_u64(spin / 4, SPIN_USUAL);
    }
    patience->spin_ns = (int64_t)spin;
    patience->preemptions = preemptions;
}

static void announce(struct wait *wait) {
    chaos_point();
    // The count goes up first, so that it is never lowered below zero.
    add_relaxed(&wait->waiter->sleepers->count[wait->kind], 1);
    store_release(&wait->waiter->state, wait->kind);
    fence_seq_cst();
    wait->announced = true;
}

static void sleep_until_woken(struct wait *wait) {
    struct waiter *waiter = wait->waiter;
    bool adaptive = wait_policy() == SPIN_ADAPTIVE;
    long preemptions = adaptive ? os_preemption_count() : 0;
    sigset_t signals;
    if (wait->between_regions) os_block_process_signals(&signals);
    chaos_point();
    for (uint32_t state; (state = load_acquire(&waiter->state)) != AWAKE;)
        futex_wait(&waiter->state, state, 0);
    if (wait->between_regions) pthread_sigmask(SIG_SETMASK, &signals, NULL);
    if (adaptive && wait->timed) adapt(waiter->patience, clock_ns() - wait->since_ns, preemptions);
    wait->announced = wait->timed = false;
}

// Returns false when it is time to sleep.
static bool keep_spinning(struct wait *wait, int64_t limit) {
    struct patience *patience = wait->waiter->patience;
    int64_t now = clock_ns();
    if (!wait->timed) {
        wait->timed = true;
        wait->since_ns = wait->yielded_ns = now;
        wait->hurries = load_relaxed(&hurries);
    }
    if (limit == SPIN_ADAPTIVE) limit = patience->spin_ns ? patience->spin_ns : SPIN_USUAL;
    bool shared = cpu_is_shared(patience);
    bool may_yield = now >= patience->yield_from_ns;
    patience->quick_polls = shared ? 0 : POLLS_PER_CLOCK;

    if (now - wait->since_ns >= limit || wait->hurries != load_relaxed(&hurries)) return false;
    if (!shared) patience->partings = 0;
    if (shared && (!may_yield || time_to_part(patience, now))) return false;
    if (shared || (may_yield && now - wait->yielded_ns > YIELD_INTERVAL)) yield(wait, now);
    wait->polls_left = patience->quick_polls;
    return true;
}

NOINLINE void wait_escalate(struct wait *wait) {
    int64_t limit = wait_policy();
    if (wait->announced) {
        sleep_until_woken(wait);
    } else if (limit == 0 || !keep_spinning(wait, limit)) {
        announce(wait);
    }
}

static bool end_sleep(struct waiter *waiter) {
    uint32_t kind = exchange_acq_rel(&waiter->state, AWAKE);
    if (kind != AWAKE) sub_relaxed(&waiter->sleepers->count[kind], 1);
    return kind != AWAKE;
}

NOINLINE void waiter_retract(struct waiter *waiter) { end_sleep(waiter); }

NOINLINE bool waiter_rouse(struct waiter *waiter) {
    if (!end_sleep(waiter)) return false;
    futex_wake(&waiter->state);
    return true;
}
