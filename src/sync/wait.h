// The one way in which the threads of a team wait: spin, yield when the CPU is shared, then sleep.
//
//     struct wait wait = wait_begin(waiter, SLEEP_DEAF);
//     while (!condition) wait_pause(&wait);
//     wait_end(&wait);
//
// The loop is the caller's, so it can look for other work between pauses.
//
// No wake-up is lost. A thread that has spun enough announces that it will sleep, fences, and
// returns to its loop, which tests the condition once more; only the next pause sleeps. A thread
// that makes a condition true fences and then looks for announcements. One of the two fences is
// first, so either the sleeper sees the condition or the waker sees the sleeper.
#pragma once

#include "base/atomic.h"
#include "base/chaos.h"
#include "base/cpu.h"

// What, besides its own condition, a sleeper wants to be woken for.
enum sleep_kind {
    AWAKE,
    SLEEP_DEAF,       // Nothing.
    SLEEP_ANY_TASK,   // A new task.
    SLEEP_SOME_TASKS, // A new task, though it may not be allowed to run it.
    SLEEP_PROGRESS,   // A step of an ordered or doacross loop.
    SLEEP_KINDS
};

// How many of a team sleep in each way. Sleepers raise a count, and whoever ends a sleep lowers it.
struct sleepers {
    _Atomic unsigned count[SLEEP_KINDS];
};

// What a thread has learnt from its earlier waits. Owner only; zeroed at first.
struct patience {
    unsigned quick_polls;  // Before it looks at the clock.
    unsigned crowding;     // Above 0 while it shares its CPU with another waiting thread.
    unsigned partings;     // Its vain attempts to find another CPU since then.
    int64_t spin_ns;       // Under the adaptive policy.
    int64_t yield_from_ns; // Until then it sleeps where it would have yielded.
    int64_t part_at_ns;    // When it next does so to find another CPU.
    long preemptions;      // When it last slept.
};

struct waiter {
    _Atomic uint32_t state; // An enum sleep_kind. The owner announces; anybody sets it AWAKE.
    struct sleepers *sleepers;
    struct patience *patience;
};

struct wait {
    struct waiter *waiter;
    unsigned polls_left;
    uint8_t kind;
    bool between_regions; // While it sleeps, the thread leaves signals to the program's threads.
    bool timed;           // The fields below are set.
    bool announced;
    unsigned hurries;
    int64_t since_ns, yielded_ns;
};

void wait_escalate(struct wait *wait);
void waiter_retract(struct waiter *waiter);
bool waiter_rouse(struct waiter *waiter);

static inline struct wait wait_begin(struct waiter *waiter, enum sleep_kind kind) {
    return (struct wait){
        .waiter = waiter, .polls_left = waiter->patience->quick_polls, .kind = kind};
}

// Constant after wait_start.
extern unsigned relaxes_per_poll;

static inline void pause_between_polls(void) {
    for (unsigned i = relaxes_per_poll; i; i--) cpu_relax();
}

static inline void wait_pause(struct wait *wait) {
    if (likely(wait->polls_left)) {
        wait->polls_left--;
        pause_between_polls();
    } else {
        wait_escalate(wait);
    }
}

// A wait may go on after this, with fresh patience. Call it before doing any other work.
static inline void wait_end(struct wait *wait) {
    if (unlikely(wait->announced)) waiter_retract(wait->waiter);
    wait->announced = wait->timed = false;
}

// Call it after a seq_cst fence or write. Returns whether the waiter was asleep.
static inline bool waiter_wake(struct waiter *waiter) {
    chaos_point();
    return unlikely(load_seq_cst(&waiter->state) != AWAKE) && waiter_rouse(waiter);
}

// Once the settings are read.
void wait_start(void);

// How long threads spin: a time, SPIN_ADAPTIVE or SPIN_FOREVER. It starts as settings.spin_ns.
int64_t wait_policy(void);
void wait_set_policy(int64_t spin_ns);

// Makes the threads that are spinning go to sleep.
void wait_hurry(void);
