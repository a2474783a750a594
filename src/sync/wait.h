// How a thread waits for another: it spins, yields when its CPU is shared, and then sleeps.
//
//     struct waiting wait = wait_begin(waiter);
//     while (!condition) wait_pause(&wait);
//     wait_end(&wait);
//
// The loop is the caller's, so it can look for other work between pauses. In a folded team a pause
// lets the next member run instead (sync/fiber.h).
//
// No wake-up is lost. A thread that has spun enough announces that it will sleep, fences, and
// returns to its loop, which tests the condition once more; only the next pause sleeps. A thread
// that makes a condition true fences and then looks for announcements. One of the two fences is
// first, so either the sleeper sees the condition or the waker sees the sleeper.
#pragma once

#include "base/atomic.h"
#include "base/chaos.h"
#include "base/cpu.h"
#include "sync/fiber.h"

enum waiter_state { AWAKE, ASLEEP };
#define NO_CPU UINT32_MAX

// What a thread has learnt from its earlier waits. Owner only; zeroed at first.
struct patience {
    unsigned crowding;     // Above 0 while it shares its CPU with another thread of the runtime.
    unsigned partings;     // Its vain attempts to find another CPU since then.
    unsigned lock_backoff; // The pauses between its last looks at a busy lock.
    bool is_worker;        // The thread is the runtime's own.
    bool may_move;         // It is a worker, and the settings let it choose its CPU.
    int64_t spin_ns;       // Under the adaptive policy.
    int64_t seen_ns;       // When it last read the clock in a wait.
    int64_t long_turn_ns, apart_until_ns; // See sync/cpu_sharing.h.
    int64_t yield_from_ns;                // Until then another program is taken to want its CPU.
    int64_t part_at_ns;                   // When it next tries to find another CPU.
};

// Each thread has one. Its memory is never freed, so a late wake-up does no harm.
struct waiter {
    // An enum waiter_state. The owner announces its sleep, and anybody sets it AWAKE.
    LINE_ALIGNED _Atomic uint32_t state;
    LINE_ALIGNED _Atomic unsigned quick_polls; // How often a wait polls before it reads the clock.
    _Atomic uint32_t marked_cpu;               // See sync/cpu_sharing.h. The owner writes it.
    struct patience patience;
    struct fiber fiber;
};

struct waiting {
    struct waiter *waiter;
    unsigned polls_left;
    bool between_regions; // While it sleeps, the thread leaves signals to the program's threads.
    bool sleeps_at_once;
    bool timed; // The last three fields are set.
    bool announced;
    uint8_t turns;          // That it has taken in a folded team.
    uint16_t threads_ahead; // How many may take their turns first. It spins longer for each.
    int32_t nap_ns;         // If not 0, a sleep ends by itself after this long.
    unsigned hurries;
    int64_t since_ns, yielded_ns;
};

void wait_escalate(struct waiting *wait);
bool waiter_rouse(struct waiter *waiter);

static inline struct waiting wait_begin(struct waiter *waiter) {
    return (struct waiting){.waiter = waiter, .polls_left = load_relaxed(&waiter->quick_polls)};
}

// For a caller that has spun already, or that expects to wait long.
static inline struct waiting wait_begin_asleep(struct waiter *waiter) {
    return (struct waiting){.waiter = waiter, .sleeps_at_once = true};
}

// Constant after wait_start.
extern unsigned relaxes_per_poll;

static inline void pause_between_polls(void) {
    for (unsigned i = relaxes_per_poll; i; i--) cpu_relax();
}

static inline void wait_pause(struct waiting *wait) {
    if (likely(wait->polls_left)) {
        wait->polls_left--;
        pause_between_polls();
    } else {
        wait_escalate(wait);
    }
}

// A wait may go on after this, with fresh patience. Call it before doing any other work.
static inline void wait_end(struct waiting *wait) {
    if (unlikely(wait->announced)) store_relaxed(&wait->waiter->state, AWAKE);
    wait->announced = wait->timed = false;
    wait->turns = 0;
}

// Call it after a seq_cst fence or write. Returns whether the waiter was asleep.
static inline bool waiter_wake(struct waiter *waiter) {
    chaos_point();
    return unlikely(load_seq_cst(&waiter->state) != AWAKE) && waiter_rouse(waiter);
}

// Sleeps for about this long, whatever wake-ups come.
void wait_nap(struct waiter *waiter, int64_t duration);

// The calling thread's waiter, for code that knows nothing of threads. It is NULL in a thread that
// does not use OpenMP.
struct waiter *waiter_own(void);
void waiter_set_own(struct waiter *waiter);

// The threads that have one. The second is for the child of a fork.
unsigned waiter_count(void);
void waiters_forget(void);

// Whether spinning would keep another thread from the waiter's CPU, as far as it has seen.
static inline bool waiter_is_crowded(const struct waiter *waiter) {
    return waiter->patience.crowding || fiber_is_involved(&waiter->fiber);
}

// Whether a thread in the owner's position would now spin for as long as usual before it slept.
bool waiter_may_spin(const struct waiter *waiter);

// Once the settings are read.
void wait_start(void);

// The longest that threads spin: a time, SPIN_ADAPTIVE or SPIN_FOREVER. It starts as
// settings.spin_ns.
int64_t wait_policy(void);
void wait_set_policy(int64_t spin_ns);

// Makes the threads that are spinning go to sleep.
void wait_hurry(void);
