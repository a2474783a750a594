#include "core/governor.h"

#include "core/icv.h"
#include "os/clock.h"
#include "os/usage.h"
#include <stdio.h> //T
#include <stdlib.h> //T
#define T(...) if (getenv("GT")) fprintf(stderr, __VA_ARGS__) //T

enum {
    TICK = 100 * MICROSECOND,
    LONGEST_STRIDE = 64,
    LONGEST_GAP = 12 * MILLISECOND, // A longer one between short steps is the program's own pause.
    WINDOW = 3 * MILLISECOND,
    FEWEST_STEPS = 6,
    STEPS_BEFORE_FIRST_TRIAL = 24,
    // On shared CPUs a trial must span several of the kernel's time slices.
    QUIET_TRIAL = 2 * WINDOW,
    CROWDED_TRIAL = 10 * WINDOW,
    // With CPUs to spare, fewer threads can be faster only if a step is about as short as waking
    // them.
    SHORT_STEP = 25 * MICROSECOND,
    TIME_PER_PREEMPTION = 8 * MILLISECOND, // The CPUs count as shared if they come more often.
    SHORTEST_PAUSE = 30 * MILLISECOND,
    PAUSE_DOUBLINGS = 5,
    PAUSE_PER_LOSS = 40,
    URGENT_PAUSE_PER_LOSS = 8,
};

// How much faster a trial must be. On shared CPUs more threads also take time from other programs,
// which answer in kind, so there they must win clearly and fewer need not win at all.
static double needed_gain(bool tries_fewer, bool is_crowded) {
    const double clear = 1.25, slight = 1.04;
    return !is_crowded ? slight : tries_fewer ? 1 / clear : clear;
}

static double pace_of(struct tally tally) { return tally.ns / tally.steps; }

static unsigned actual(unsigned threads, unsigned size) {
    return threads ? min_u64(threads, size) : size;
}

void governor_end_sample(struct governor *governor) {
    double length =
        (double)min_u64(clock_ns() - governor->sample_since_ns, 40 * (uint64_t)SHORT_STEP);
    governor->step_length_ns += (length - governor->step_length_ns) / 16;
    governor->sample_since_ns = 0;
}

// Whether the kernel has often taken a CPU from the process since the last call.
static bool was_crowded(struct governor *governor, int64_t now) {
    int64_t preemptions = os_process_preemptions(), added = preemptions - governor->preemptions;
    bool crowded = added >= 2 && added * TIME_PER_PREEMPTION > now - governor->preemptions_ns;
    governor->preemptions = preemptions;
    governor->preemptions_ns = now;
    return crowded;
}

// Takes one thread, half as many, all, and twice as many in turn. Returns 0 if none is worth a
// trial.
static unsigned choose_candidate(struct governor *governor, unsigned size) {
    unsigned present = actual(governor->threads, size), cpus = default_team_size();
    bool fewer_may_win =
        governor->is_crowded || present > cpus || governor->step_length_ns < SHORT_STEP;
    const unsigned candidates[] = {1, present > cpus ? cpus : present / 2, size,
                                   min_u64(2 * (uint64_t)present, min_u64(size, cpus))};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        size_t which = governor->trial.turn++ % COUNT_OF(candidates);
        unsigned candidate = candidates[which];
        if (which < 2 ? candidate && candidate < present && fewer_may_win : candidate > present)
            return candidate;
    }
    return 0;
}

static void switch_to(struct governor *governor, unsigned threads) {
    governor->threads = threads;
    governor->window = (struct tally){0};
    governor->trial.warm_up = 2;
}

static void end_trial(struct governor *governor, bool has_won, int64_t now) {
    struct trial *trial = &governor->trial;
    double lost =
        has_won ? 0 : governor->window.ns - governor->window.steps * pace_of(governor->recent);
    if (lost < 0) lost = 0;
    T("%6.1f trial %u->%u %s len %.1f pace %.2f base %.2f crowded %d step %.1f\n", now%100000000000/1e6, trial->incumbent, governor->threads, has_won?"WON":"lost", governor->window.ns/1e6, pace_of(governor->window)/1e3, pace_of(governor->recent)/1e3, governor->is_crowded, governor->step_length_ns/1e3); //T
    if (has_won) governor->recent = governor->window;
    trial->is_on = false;
    trial->losses = has_won ? 0 : min_u64(trial->losses + 1, PAUSE_DOUBLINGS);
    trial->settled_pace = pace_of(governor->recent);
    trial->earliest_ns = now + (int64_t)(URGENT_PAUSE_PER_LOSS * lost) +
                         (int64_t)WINDOW * trial->losses * trial->losses;
    trial->next_ns = now + (int64_t)max_u64((uint64_t)SHORTEST_PAUSE << trial->losses,
                                            (uint64_t)(PAUSE_PER_LOSS * lost));
    switch_to(governor, has_won ? governor->threads : trial->incumbent);
}

// A trial ends early when it is far behind.
static void judge_trial(struct governor *governor, unsigned size, int64_t now) {
    struct trial *trial = &governor->trial;
    if (governor->window.ns < (double)WINDOW * (trial->windows + 1) / 2) return;
    trial->windows = (unsigned)(2 * governor->window.ns / WINDOW);
    bool tries_fewer = actual(governor->threads, size) < actual(trial->incumbent, size);
    if (!tries_fewer) governor->is_crowded = trial->was_crowded |= was_crowded(governor, now);
    double gain = pace_of(governor->recent) / pace_of(governor->window);
    double needed = needed_gain(tries_fewer, governor->is_crowded);
    bool is_over = governor->window.ns >= (governor->is_crowded ? CROWDED_TRIAL : QUIET_TRIAL);
    // One lost time slice says little against fewer threads, but a second would follow with more.
    double lost = governor->window.ns * (1 - gain / needed);
    bool is_hopeless = lost > (governor->is_crowded && tries_fewer ? 2 * WINDOW : WINDOW / 6);
    if (is_hopeless || is_over) end_trial(governor, gain >= needed, now);
}

static void judge_settled(struct governor *governor, unsigned size, int64_t now) {
    struct trial *trial = &governor->trial;
    if (governor->window.ns < WINDOW) return;
    // While it is folded, the overseer's ticks count as preemptions.
    bool became_crowded = false;
    if (!governor->threads) {
        bool crowded = was_crowded(governor, now);
        became_crowded = crowded && !governor->is_crowded;
        governor->calm_windows = crowded ? 0 : governor->calm_windows + 1;
        governor->is_crowded = crowded || (governor->is_crowded && governor->calm_windows < 4);
    }
    double span = governor->is_crowded ? CROWDED_TRIAL : 2 * QUIET_TRIAL;
    double kept = became_crowded ? 0.25 : span / (span + governor->window.ns);
    governor->recent.steps = governor->recent.steps * kept + governor->window.steps;
    governor->recent.ns = governor->recent.ns * kept + governor->window.ns;
    governor->window = (struct tally){0};

    double change = pace_of(governor->recent) / trial->settled_pace;
    trial->is_urgent |= became_crowded || change > 2 || change < 0.5;
    if (now < (trial->is_urgent ? trial->earliest_ns : trial->next_ns) ||
        governor->steps < STEPS_BEFORE_FIRST_TRIAL)
        return;
    unsigned candidate = choose_candidate(governor, size);
    if (!candidate) return;
    trial->is_on = true;
    T("%6.1f begin\n", now%100000000000/1e6); //T
    trial->is_urgent = trial->was_crowded = false;
    trial->windows = 0;
    trial->incumbent = governor->threads;
    switch_to(governor, candidate == size ? 0 : candidate);
}

NOINLINE void governor_tick(struct governor *governor, unsigned size, bool in_force) {
    int64_t now = clock_ns(), elapsed = now - governor->tick_ns;
    unsigned steps = governor->stride;
    governor->steps += steps;
    governor->tick_ns = governor->sample_since_ns = now;
    // An odd stride does not fall into step with a loop of two, four or eight regions.
    uint64_t fitting = (uint64_t)TICK * steps / max_u64(elapsed, 1);
    governor->stride = min_u64(min_u64(fitting, 2 * (uint64_t)steps), LONGEST_STRIDE - 1) | 1;
    governor->countdown = (int)governor->stride;
    if (!steps || !in_force || governor->trial.warm_up) {
        governor->trial.warm_up -= in_force && governor->trial.warm_up;
        if (!governor->trial.warm_up) was_crowded(governor, now);
        return;
    }
    double longest =
        LONGEST_GAP + 8 * steps * (governor->recent.steps ? pace_of(governor->recent) : 0);
    governor->window.steps += steps;
    governor->window.ns += (double)elapsed < longest ? (double)elapsed : longest;
    if (governor->window.steps < FEWEST_STEPS) return;
    (governor->trial.is_on ? judge_trial : judge_settled)(governor, size, now);
}

void governor_stand_down(struct governor *governor, int64_t duration) {
    governor->trial.is_on = false;
    governor->trial.earliest_ns = governor->trial.next_ns = clock_ns() + duration;
    switch_to(governor, 0);
}
