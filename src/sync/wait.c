#include "sync/wait.h"

#include "config/settings.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/signals.h"
#include "os/threads.h"
#include "sync/cpu_sharing.h"
#include "sync/crew.h"

enum {
    POLLS_PER_CLOCK = 64,
    // The adaptive policy spins for between these two.
    SPIN_USUAL = 200 * MICROSECOND,
    SPIN_LONGEST = 2 * MILLISECOND,
    SPIN_PER_THREAD = 16 * MICROSECOND, // A large team takes longer to wake, and to meet.
    // This is more than a wake-up takes. With less, a long queue of threads that had once fallen
    // asleep would pay for one at every turn from then on.
    SPIN_PER_THREAD_AHEAD = 100 * MICROSECOND,
    // No policy but `active` spins for longer than this while another program wants the CPU.
    SPIN_CONTESTED = 25 * MICROSECOND,
    // A spinning thread offers its CPU this often. That also shows whether anybody wants it.
    YIELD_INTERVAL = 50 * MICROSECOND,
    // A yield that takes this long went to somebody who keeps a CPU for a whole time slice.
    YIELD_LOST = 700 * MICROSECOND,
    YIELD_BAN_LONGEST = 100 * MILLISECOND,
    TURNS_BEFORE_SLEEP = 4, // Of a guest in a folded team.
};

unsigned relaxes_per_poll = 1;
static _Atomic int64_t policy;
static _Atomic unsigned hurries, waiters;
static _Thread_local struct waiter *own_waiter;

void wait_start(void) {
    relaxes_per_poll = cpu_relaxes_per_poll();
    wait_set_policy(settings.spin_ns);
}

int64_t wait_policy(void) { return load_relaxed(&policy); }
void wait_set_policy(int64_t spin_ns) { store_relaxed(&policy, settings.passive ? 0 : spin_ns); }
void wait_hurry(void) { add_relaxed(&hurries, 1); }

NOINLINE struct waiter *waiter_own(void) { return own_waiter; }

NOINLINE void waiter_set_own(struct waiter *waiter) {
    add_relaxed(&waiters, waiter ? 1 : -1);
    if (!waiter) store_relaxed(&own_waiter->marked_cpu, NO_CPU);
    own_waiter = waiter;
}

unsigned waiter_count(void) { return load_relaxed(&waiters); }
void waiters_forget(void) { store_relaxed(&waiters, waiter_own() != NULL); }

bool waiter_may_spin(const struct waiter *waiter) {
    int64_t limit = wait_policy();
    return (limit == SPIN_ADAPTIVE || limit >= SPIN_USUAL) && !waiter_is_crowded(waiter) &&
           clock_ns() >= waiter->patience.yield_from_ns;
}

// A sleeper that is woken gets its CPU back at once, while a yielder waits out the time slice of
// any busy thread. So after such a loss the thread does not yield for a while.
static void yield(struct waiting *wait, int64_t now) {
    os_yield();
    wait->yielded_ns = wait->waiter->patience.seen_ns = clock_ns();
    int64_t lost = wait->yielded_ns - now;
    if (lost > YIELD_LOST)
        wait->waiter->patience.yield_from_ns =
            wait->yielded_ns + (int64_t)min_u64(20 * lost, YIELD_BAN_LONGEST);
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
    store_relaxed(&waiter->fiber.resting, true);
    while (load_acquire(&waiter->state) != AWAKE) {
        futex_wait(&waiter->state, ASLEEP, wait->nap_ns);
        if (wait->nap_ns) break;
    }
    store_relaxed(&waiter->fiber.resting, false);
    if (wait->between_regions) os_signals_restore(&signals);
    wait->announced = false;
    // After a nap that nobody has cut short, the thread goes on napping without another spin.
    if (wait->nap_ns && exchange_acquire(&waiter->state, AWAKE) != AWAKE) return;
    int64_t now = waiter->patience.seen_ns = clock_ns();
    if (wait->timed) adapt(&waiter->patience, now - wait->since_ns);
    cpu_after_sleep(waiter, now);
    wait->timed = false;
}

static int64_t adaptive_limit(const struct waiting *wait, bool shares_cpu) {
    uint64_t learnt = max_u64(wait->waiter->patience.spin_ns, SPIN_USUAL);
    if (shares_cpu) return (int64_t)learnt;
    uint64_t for_team = min_u64((uint64_t)SPIN_PER_THREAD * waiter_count(), SPIN_LONGEST);
    return (int64_t)max_u64(max_u64(learnt, for_team),
                            (uint64_t)SPIN_PER_THREAD_AHEAD * wait->threads_ahead);
}

// Returns false when it is time to sleep.
static bool keep_spinning(struct waiting *wait, int64_t limit) {
    struct patience *patience = &wait->waiter->patience;
    int64_t now = clock_ns();
    if (!wait->timed) {
        wait->timed = true;
        wait->since_ns = wait->yielded_ns = now;
        wait->hurries = load_relaxed(&hurries);
        cpu_note_turn(wait->waiter, now);
    }
    patience->seen_ns = now;
    bool shared = cpu_is_shared(wait->waiter);
    bool contested = now < patience->yield_from_ns;
    if (limit == SPIN_ADAPTIVE) limit = adaptive_limit(wait, shared);
    if (contested && limit != SPIN_FOREVER) limit = (int64_t)min_u64(limit, SPIN_CONTESTED);
    unsigned polls = shared || fiber_is_involved(&wait->waiter->fiber) ? 0 : POLLS_PER_CLOCK;
    store_relaxed(&wait->waiter->quick_polls, polls);

    if (now - wait->since_ns >= limit || wait->hurries != load_relaxed(&hurries)) return false;
    if (shared && (cpu_try_to_part(wait->waiter, now) || contested)) return false;
    if (shared || (!contested && now - wait->yielded_ns > YIELD_INTERVAL)) yield(wait, now);
    wait->polls_left = polls;
    return true;
}

static NOINLINE void spin_or_sleep(struct waiting *wait) {
    int64_t limit = wait->sleeps_at_once ? 0 : wait_policy();
    if (wait->announced) {
        sleep_until_woken(wait);
    } else if (limit == 0 || !keep_spinning(wait, limit)) {
        announce(wait);
    }
}

// A guest sleeps by staying out of the ring's turns, and its waker wakes the host. It cannot nap,
// since nobody would end that, so it goes on taking turns instead.
static NOINLINE void wait_as_guest(struct waiting *wait) {
    struct waiter *waiter = wait->waiter;
    if (!wait->announced) {
        announce(wait);
        return;
    }
    if (wait->nap_ns) store_relaxed(&waiter->state, AWAKE);
    fiber_pass_on(&waiter->fiber);
    if (load_acquire(&waiter->state) == AWAKE) wait_end(wait);
}

// The host spins and sleeps for its whole ring. It has announced its sleep before it looks for a
// guest that is ready, so no wake-up of a guest is lost either.
static NOINLINE void wait_involved(struct waiting *wait) {
    struct fiber *fiber = &wait->waiter->fiber;
    if (!load_relaxed(&fiber->engaged) || !load_relaxed(&fiber->host)) {
        fiber_follow_plan(fiber);
        wait_end(wait);
    } else if (!fiber_is_home(fiber)) {
        wait_as_guest(wait);
    } else if (fiber_pass_on(fiber)) {
        wait_end(wait);
    } else {
        spin_or_sleep(wait);
    }
}

NOINLINE void wait_escalate(struct waiting *wait) {
    struct fiber *fiber = &wait->waiter->fiber;
    if (!fiber_is_involved(fiber)) {
        spin_or_sleep(wait);
    } else if (wait->turns < TURNS_BEFORE_SLEEP && !wait->announced &&
               load_relaxed(&fiber->engaged) && load_relaxed(&fiber->host)) {
        wait->turns++;
        fiber_pass_on(fiber);
    } else {
        wait_involved(wait);
    }
}

void wait_nap(struct waiter *waiter, int64_t duration) {
    if (load_relaxed(&waiter->fiber.host)) crew_give_way(load_relaxed(&waiter->fiber.crew));
    if (fiber_is_involved(&waiter->fiber)) fiber_follow_plan(&waiter->fiber);
    _Atomic uint32_t never = 0;
    futex_wait(&never, 0, (long)duration);
}

NOINLINE bool waiter_rouse(struct waiter *waiter) {
    if (exchange_seq_cst(&waiter->state, AWAKE) == AWAKE) return false;
    struct fiber *host = load_seq_cst(&waiter->fiber.host);
    if (host && host != &waiter->fiber && load_seq_cst(&waiter->fiber.engaged)) {
        waiter = CONTAINER_OF(host, struct waiter, fiber);
        if (load_seq_cst(&waiter->state) == AWAKE ||
            exchange_seq_cst(&waiter->state, AWAKE) == AWAKE)
            return true;
    }
    struct waiter *own = waiter_own();
    if (own && fiber_is_home(&own->fiber)) cpu_mark(own);
    futex_wake(&waiter->state);
    return true;
}
