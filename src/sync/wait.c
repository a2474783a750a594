#include "sync/wait.h"

#include "config/settings.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/signals.h"
#include "os/threads.h"

enum {
    POLLS_PER_CLOCK = 64,
    // The adaptive policy spins for between these two.
    SPIN_USUAL = 200 * MICROSECOND,
    SPIN_LONGEST = 2 * MILLISECOND,
    // No policy but `active` spins for longer than this while another program wants the CPU.
    SPIN_CONTESTED = 25 * MICROSECOND,
    // A spinning thread offers its CPU this often. That also shows whether anybody wants it.
    YIELD_INTERVAL = 50 * MICROSECOND,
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
static _Thread_local struct waiter *own_waiter;

void wait_start(void) {
    relaxes_per_poll = cpu_relaxes_per_poll();
    wait_set_policy(settings.spin_ns);
}

int64_t wait_policy(void) { return load_relaxed(&policy); }
void wait_set_policy(int64_t spin_ns) { store_relaxed(&policy, settings.passive ? 0 : spin_ns); }
void wait_hurry(void) { add_relaxed(&hurries, 1); }

NOINLINE struct waiter *waiter_own(void) { return own_waiter; }
NOINLINE void waiter_set_own(struct waiter *waiter) { own_waiter = waiter; }

// A thread that waits, or that wakes another, leaves its mark on its CPU. To find another's mark
// there is to learn that the two take turns on it, so that spinning would only keep the other from
// running. This needs no system call, and holds whatever the cause: a large team, nesting, or a
// narrowed mask. Returns whether it has found another's.
static bool mark_cpu(const struct waiter *waiter) {
    static _Atomic(const struct waiter *) marks[CPU_MARKS];
    _Atomic(const struct waiter *) *mark = &marks[(unsigned)os_current_cpu() % CPU_MARKS];
    const struct waiter *last = load_relaxed(mark);
    if (last != waiter) store_relaxed(mark, waiter);
    return last && last != waiter;
}

static bool cpu_is_shared(struct waiter *waiter) {
    struct patience *patience = &waiter->patience;
    if (mark_cpu(waiter)) {
        patience->crowding = CROWDING_MEMORY;
    } else if (patience->crowding) {
        patience->crowding--;
    }
    return patience->crowding;
}

// A sleeper that is woken gets its CPU back at once, while a yielder waits out the time slice of
// any busy thread. So after such a loss the thread does not yield for a while.
static void yield(struct waiting *wait, int64_t now) {
    os_yield();
    wait->yielded_ns = clock_ns();
    int64_t lost = wait->yielded_ns - now;
    if (lost > YIELD_LOST)
        wait->waiter->patience.yield_from_ns =
            wait->yielded_ns + (int64_t)min_u64(20 * lost, YIELD_BAN_LONGEST);
}

static bool time_to_part(struct patience *patience, int64_t now) {
    if (now < patience->part_at_ns) return false;
    patience->part_at_ns = now + (PARTING_INTERVAL << patience->partings);
    if (patience->partings < PARTING_DOUBLINGS) patience->partings++;
    return true;
}

// Spin longer when that would have saved the sleep, and less when it would not have.
static void adapt(struct patience *patience, int64_t waited) {
    uint64_t spin = waited < SPIN_LONGEST ? waited + waited / 2 : patience->spin_ns / 4;
    patience->spin_ns = (int64_t)min_u64(spin, SPIN_LONGEST);
}

static void announce(struct waiting *wait) {
    chaos_point();
    store_relaxed(&wait->waiter->state, ASLEEP);
    fence_seq_cst();
    wait->announced = true;
}

static void sleep_until_woken(struct waiting *wait) {
    struct waiter *waiter = wait->waiter;
    struct os_signal_mask signals;
    if (wait->between_regions) os_signals_block(&signals);
    chaos_point();
    while (load_acquire(&waiter->state) != AWAKE) {
        futex_wait(&waiter->state, ASLEEP, wait->nap_ns);
        if (wait->nap_ns) break;
    }
    if (wait->between_regions) os_signals_restore(&signals);
    wait->announced = false;
    // After a nap that nobody has cut short, the thread goes on napping without another spin.
    if (wait->nap_ns && exchange_acquire(&waiter->state, AWAKE) != AWAKE) return;
    if (wait->timed) adapt(&waiter->patience, clock_ns() - wait->since_ns);
    wait->timed = false;
}

// Returns false when it is time to sleep.
static bool keep_spinning(struct waiting *wait, int64_t limit) {
    struct patience *patience = &wait->waiter->patience;
    int64_t now = clock_ns();
    if (!wait->timed) {
        wait->timed = true;
        wait->since_ns = wait->yielded_ns = now;
        wait->hurries = load_relaxed(&hurries);
    }
    bool shared = cpu_is_shared(wait->waiter);
    bool contested = now < patience->yield_from_ns;
    if (limit == SPIN_ADAPTIVE) limit = (int64_t)max_u64(patience->spin_ns, SPIN_USUAL);
    if (contested && limit != SPIN_FOREVER) limit = (int64_t)min_u64(limit, SPIN_CONTESTED);
    unsigned polls = shared ? 0 : POLLS_PER_CLOCK;
    store_relaxed(&wait->waiter->quick_polls, polls);

    if (now - wait->since_ns >= limit || wait->hurries != load_relaxed(&hurries)) return false;
    if (!shared) patience->partings = 0;
    if (shared && (contested || time_to_part(patience, now))) return false;
    if (shared || (!contested && now - wait->yielded_ns > YIELD_INTERVAL)) yield(wait, now);
    wait->polls_left = polls;
    return true;
}

NOINLINE void wait_escalate(struct waiting *wait) {
    int64_t limit = wait->sleeps_at_once ? 0 : wait_policy();
    if (wait->announced) {
        sleep_until_woken(wait);
    } else if (limit == 0 || !keep_spinning(wait, limit)) {
        announce(wait);
    }
}

void wait_nap(UNUSED struct waiter *waiter, int64_t duration) {
    _Atomic uint32_t never = 0;
    futex_wait(&never, 0, (long)duration);
}

NOINLINE bool waiter_rouse(struct waiter *waiter) {
    if (exchange_seq_cst(&waiter->state, AWAKE) == AWAKE) return false;
    mark_cpu(waiter_own());
    futex_wake(&waiter->state);
    return true;
}
