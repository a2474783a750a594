#include "core/governor.h"

#include <limits.h>

#include "core/icv.h"
#include "os/clock.h"
#include "os/usage.h"

enum {
    TICK = 100 * MICROSECOND,
    LONGEST_STRIDE = 64,
    // A longer gap between short steps is the program's own pause, and no lost time slice.
    LONGEST_GAP = MILLISECOND,
    LONGEST_CROWDED_GAP = 12 * MILLISECOND,
    WARM_UP = 300 * MICROSECOND,
    LONGEST_SERIAL_STEP = 4 * MILLISECOND, // If a step would take longer, one thread is not tried.
    LONGEST_FOLDED_STRIDE = 16,
    WINDOW = 3 * MILLISECOND,
    FEWEST_STEPS = 6,
    SLOW_WINDOW = 4, // Its pace over that of the windows before.
    STEPS_BEFORE_FIRST_TRIAL = 24,
    // On shared CPUs a trial must span several of the kernel's time slices.
    QUIET_TRIAL = 2 * WINDOW,
    CROWDED_TRIAL = 10 * WINDOW,
    // With CPUs to spare, fewer threads can be faster only if a step is about as short as waking
    // them.
    SHORT_STEP = 25 * MICROSECOND,
    // They then save at most a little on each step, so a trial waits until that could add up.
    STEPS_BEFORE_QUIET_TRIAL = 16384,
    // With no CPU to spare, more threads are worth a trial only now and then, or for longer steps.
    STEP_WORTH_A_SHARED_CPU = 500 * MICROSECOND,
    PAUSE_ON_FULL_MACHINE = SECOND,
    // Fewer threads are also tried if preemptions come more often, for so many windows in a row.
    TIME_PER_PREEMPTION = 8 * MILLISECOND,
    PREEMPTED_WINDOWS = 4,
    UNREAD_WINDOWS = 32,
    SPARE_UNKNOWN = INT_MIN,
    SHORTEST_PAUSE = 20 * MILLISECOND,
    PAUSE_DOUBLINGS = 5,
    SECOND_CHANCES = 2,
    PAUSE_PER_LOSS = 40,
    URGENT_PAUSE_PER_LOSS = 8,
};

// How fast a trial must be, in per cent of the speed before. On shared CPUs more threads also take
// time from other programs, which answer in kind, so there they must win clearly and fewer need
// not.
static int64_t needed_speed(bool tries_fewer, bool is_crowded) {
    return !is_crowded ? 104 : tries_fewer ? 85 : 120;
}

static int64_t pace_of(struct tally tally) { return 1000 * tally.ns / tally.steps; }

// The time that the window's steps would have taken at the pace before.
static int64_t expected_ns(const struct governor *governor, int64_t steps) {
    return steps * governor->pace / 1000;
}

static unsigned actual(unsigned threads, unsigned size) {
    return threads ? min_u64(threads, size) : size;
}

void governor_end_sample(struct governor *governor) {
    int64_t length = (int64_t)min_u64(clock_ns() - governor->sample_since_ns, LONGEST_SERIAL_STEP);
    governor->step_length_ns += (length - governor->step_length_ns) / 16;
    governor->sample_since_ns = 0;
}

static int64_t read_ready_time(const struct governor *governor) {
    return os_ready_time_of(0) + (governor->worker ? os_ready_time_of(governor->worker) : 0);
}

// Negative if threads are waiting for a CPU. The machine's load says little about a process that
// has only a part of it.
static int count_spare_cpus(void) {
    struct os_load load = os_load();
    return load.cpus == default_team_size() ? (int)(load.cpus - load.ready_threads) : SPARE_UNKNOWN;
}

// Whether the team could go up to so many threads and find an idle CPU for each.
static bool has_room_for(const struct governor *governor, unsigned threads) {
    int wanted = (int)min_u64(threads, default_team_size()) - (int)governor->threads;
    return wanted <= governor->spare_cpus;
}

// Reading the ready time takes some per cent of a window, so on calm CPUs it needs a reason.
static bool may_be_crowded(const struct governor *governor) {
    return governor->preempted_windows || governor->is_crowded ||
           governor->calm_windows % UNREAD_WINDOWS == 0 ||
           2 * pace_of(governor->window) > 3 * governor->pace;
}

// Compares the kernel's figures with those at the beginning of the window, and begins another if
// `restarts`. Returns whether the threads have waited for a CPU for a quarter of the time together.
static bool measure_crowding(struct governor *governor, int64_t now, bool restarts) {
    struct contention before = governor->contention, after = before;
    after.at_ns = now;
    after.preemptions = os_process_preemptions();
    int64_t elapsed = now - before.at_ns, preemptions = after.preemptions - before.preemptions;
    bool is_frequent = preemptions >= 2 && preemptions * TIME_PER_PREEMPTION > elapsed;
    governor->preempted_windows =
        is_frequent && count_spare_cpus() < 0 ? governor->preempted_windows + 1 : 0;
    if (may_be_crowded(governor)) {
        after.ready_ns = read_ready_time(governor);
        after.worker = governor->worker;
    }
    if (restarts) governor->contention = after;
    return before.worker == after.worker && 4 * (after.ready_ns - before.ready_ns) > elapsed;
}

static bool fewer_may_win(const struct governor *governor, unsigned present) {
    return governor->is_crowded || governor->preempted_windows >= PREEMPTED_WINDOWS ||
           present > default_team_size() ||
           (governor->step_length_ns < SHORT_STEP &&
            governor->steps >= governor->trial.quiet_steps);
}

static bool more_may_win(const struct governor *governor, unsigned threads, int64_t now) {
    return governor->spare_cpus == SPARE_UNKNOWN || has_room_for(governor, threads) ||
           governor->step_length_ns > STEP_WORTH_A_SHARED_CPU ||
           now - governor->trial.had_more_ns > PAUSE_ON_FULL_MACHINE;
}

// Takes one thread, half as many, all, and twice as many in turn. Returns 0 if none is worth a
// trial.
static unsigned choose_candidate(struct governor *governor, unsigned size, int64_t now) {
    unsigned present = actual(governor->threads, size), cpus = default_team_size();
    const unsigned candidates[] = {governor->step_length_ns * (int64_t)min_u64(present, cpus) <
                                       LONGEST_SERIAL_STEP,
                                   present > cpus ? cpus : present / 2, size,
                                   min_u64(2 * (uint64_t)present, min_u64(size, cpus))};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        size_t which = governor->trial.turn++ % COUNT_OF(candidates);
        unsigned candidate = candidates[which];
        if (which < 2 ? candidate && candidate < present && fewer_may_win(governor, present)
                      : candidate > present && more_may_win(governor, candidate, now))
            return candidate;
    }
    return 0;
}

static void switch_to(struct governor *governor, unsigned threads) {
    governor->threads = threads;
    governor->spare_cpus = SPARE_UNKNOWN;
    governor->window = (struct tally){0};
    governor->trial.is_warming = true;
    governor->trial.warm_ns = 0;
}

static void end_trial(struct governor *governor, bool has_won, int64_t now) {
    struct trial *trial = &governor->trial;
    int64_t lost =
        has_won ? 0 : governor->window.ns - expected_ns(governor, governor->window.steps);
    if (lost < 0) lost = 0;
    if (has_won) {
        governor->pace = pace_of(governor->window);
        governor->pace_weight = governor->window.steps;
    }
    trial->is_on = false;
    trial->losses = has_won ? 0 : min_u64(trial->losses + 1, PAUSE_DOUBLINGS);
    trial->settled_pace = governor->pace;
    if (has_won || actual(governor->threads, MAX_THREADS) > actual(trial->incumbent, MAX_THREADS))
        trial->had_more_ns = now;
    // On shared CPUs a loss of fewer threads is most often a change in the program's work.
    trial->is_urgent =
        governor->is_crowded && !trial->incumbent && trial->losses <= SECOND_CHANCES && !has_won;
    if (trial->is_urgent) lost = 0;
    trial->quiet_steps = governor->steps + ((uint64_t)STEPS_BEFORE_QUIET_TRIAL << trial->losses);
    trial->earliest_ns =
        now + URGENT_PAUSE_PER_LOSS * lost + (int64_t)WINDOW * trial->losses * trial->losses;
    trial->next_ns = now + (int64_t)max_u64((uint64_t)SHORTEST_PAUSE << trial->losses,
                                            (uint64_t)(PAUSE_PER_LOSS * lost));
    switch_to(governor, has_won ? governor->threads : trial->incumbent);
}

// On fewer threads the team's own waiting does not show that the other programs have gone. Returns
// whether the machine's load has just shown that, for the second time in a row.
static bool crowd_has_left(struct governor *governor, unsigned size) {
    bool had_room = has_room_for(governor, size);
    governor->spare_cpus = governor->threads ? count_spare_cpus() : SPARE_UNKNOWN;
    if (!governor->is_crowded || size > default_team_size() || !had_room ||
        !has_room_for(governor, size))
        return false;
    governor->is_crowded = false;
    governor->preempted_windows = 0;
    governor->calm_windows = 1;
    return true;
}

// A trial ends early when it is far behind, or when its cause is gone.
static void judge_trial(struct governor *governor, unsigned size, int64_t now) {
    struct trial *trial = &governor->trial;
    if (governor->window.ns < (int64_t)WINDOW * (trial->windows + 1) / 2) return;
    trial->windows = (unsigned)(2 * governor->window.ns / WINDOW);
    bool tries_fewer = actual(governor->threads, size) < actual(trial->incumbent, size);
    if (tries_fewer && crowd_has_left(governor, size)) {
        end_trial(governor, false, now);
        return;
    }
    if (!tries_fewer) governor->is_crowded = measure_crowding(governor, now, false);
    int64_t allowed_ns = expected_ns(governor, governor->window.steps) * 100 /
                         needed_speed(tries_fewer, governor->is_crowded);
    bool is_over = governor->window.ns >= (governor->is_crowded ? CROWDED_TRIAL : QUIET_TRIAL);
    // One lost time slice says little against fewer threads, but a second would follow with more.
    int64_t lost = governor->window.ns - allowed_ns;
    int64_t bearable = !governor->is_crowded || !tries_fewer   ? WINDOW / 4
                       : governor->window.steps < FEWEST_STEPS ? CROWDED_TRIAL
                                                               : WINDOW;
    bool is_hopeless = lost > bearable;
    if (is_hopeless || (is_over && governor->window.steps >= FEWEST_STEPS))
        end_trial(governor, lost <= 0, now);
}

static void judge_settled(struct governor *governor, unsigned size, int64_t now) {
    struct trial *trial = &governor->trial;
    if (governor->window.ns < WINDOW || governor->window.steps < FEWEST_STEPS) return;
    trial->is_urgent |= crowd_has_left(governor, size);
    // A single crowded window is often chance.
    bool became_crowded = false;
    if (governor->threads != 1) {
        bool crowded = measure_crowding(governor, now, true), was_crowded = governor->is_crowded;
        if (crowded && governor->calm_windows == 0) governor->is_crowded = true;
        governor->calm_windows = crowded ? 0 : governor->calm_windows + 1;
        if (governor->calm_windows >= 4) governor->is_crowded = false;
        became_crowded = governor->is_crowded && !was_crowded;
    }
    // Older windows fade, over about the length of a trial.
    int64_t span = governor->is_crowded ? CROWDED_TRIAL : 2 * QUIET_TRIAL;
    int64_t kept = became_crowded ? governor->pace_weight / 4
                                  : governor->pace_weight * span / (span + governor->window.ns);
    // The many steps of much lighter work would outweigh the present ones for long.
    bool is_slow = pace_of(governor->window) > SLOW_WINDOW * governor->pace;
    governor->slow_windows = is_slow ? governor->slow_windows + 1 : 0;
    if (governor->slow_windows >= 3) kept = 0;
    governor->pace_weight = kept + governor->window.steps;
    governor->pace = pace_of(
        (struct tally){governor->pace_weight, expected_ns(governor, kept) + governor->window.ns});
    governor->window = (struct tally){0};

    trial->is_urgent |= became_crowded || governor->pace > 2 * trial->settled_pace ||
                        2 * governor->pace < trial->settled_pace;
    if (now < (trial->is_urgent ? trial->earliest_ns : trial->next_ns) ||
        governor->steps < STEPS_BEFORE_FIRST_TRIAL)
        return;
    unsigned candidate = choose_candidate(governor, size, now);
    if (!candidate) return;
    trial->is_on = true;
    trial->is_urgent = false;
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
    uint64_t longest_stride = governor->threads ? LONGEST_FOLDED_STRIDE : LONGEST_STRIDE;
    governor->stride = min_u64(min_u64(fitting, 2 * (uint64_t)steps), longest_stride - 1) | 1;
    governor->countdown = (int)governor->stride;
    struct trial *trial = &governor->trial;
    if (!steps) {
        trial->quiet_steps = STEPS_BEFORE_QUIET_TRIAL;
        switch_to(governor, 0);
    }
    if (trial->is_warming && in_force) {
        if (!trial->warm_ns) trial->warm_ns = now + WARM_UP;
        trial->is_warming = now < trial->warm_ns;
        if (!trial->is_warming && governor->threads != 1)
            governor->contention = (struct contention){now, os_process_preemptions(),
                                                       read_ready_time(governor), governor->worker};
        return;
    }
    if (!in_force) return;
    int64_t longest =
        (governor->is_crowded || !governor->calm_windows ? LONGEST_CROWDED_GAP : LONGEST_GAP) +
        8 * expected_ns(governor, steps);
    governor->window.steps += steps;
    governor->window.ns += elapsed < longest ? elapsed : longest;
    if (governor->window.steps < 2) return;
    (trial->is_on ? judge_trial : judge_settled)(governor, size, now);
}

void governor_stand_down(struct governor *governor, int64_t duration) {
    governor->trial.is_on = false;
    governor->trial.earliest_ns = governor->trial.next_ns = clock_ns() + duration;
    switch_to(governor, 0);
}
