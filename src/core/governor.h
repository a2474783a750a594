// The governor finds out by trial how many kernel threads run a thread's outermost regions fastest.
//
// It counts *steps*, which are regions and their barriers, and divides the wall time by them. The
// time between regions is included, since spinning workers and cold caches slow that down too. Now
// and then it runs for some milliseconds on more or on fewer threads, and keeps what was faster. It
// pauses between trials for many times what the last one has lost.
//
// It uses no floating point, whose exceptions belong to the program.
//
// It only chooses a number. core/folding.h says what is done with it.
#pragma once

#include "base/compiler.h"

// Steps and the time that they took.
struct tally {
    int64_t steps, ns;
};

// Owner only; zeroed at first.
struct governor {
    int countdown;    // The steps until it next looks at the clock.
    unsigned stride;  // What the countdown began with.
    unsigned threads; // Its present choice; 0 for one for each member.
    // When it last ran on more threads: whether they waited much for a CPU, and for how long the
    // kernel had often taken one from any thread of the process, which is a weaker sign.
    bool is_crowded;
    unsigned calm_windows, preempted_windows;
    int spare_cpus; // On the whole machine, after the last window on fewer threads.
    int worker;     // The os_thread_id of one whose waiting it measures besides its own, or 0.

    uint64_t steps;
    int64_t tick_ns, sample_since_ns;
    int64_t step_length_ns; // Of the sampled steps, without the time between regions.
    struct tally window;
    // A pace is the picoseconds for each step. This is that of the last few windows before a trial.
    int64_t pace, pace_weight;
    unsigned slow_windows; // In a row, far behind that pace.
    struct contention {
        int64_t at_ns, preemptions, ready_ns;
        int worker;
    } contention; // At the beginning of the window.

    struct trial {
        bool is_on;
        unsigned incumbent; // The choice to go back to.
        // After a change, steps count from this time on. It is 0 until that is known.
        int64_t warm_ns;
        bool is_warming;
        unsigned windows; // The half windows that it has been judged after.
        bool is_urgent;   // The machine or the work has changed since the last.
        unsigned turn, losses;
        int64_t earliest_ns, next_ns; // For the next trial, with a special cause and without.
        uint64_t quiet_steps;         // For the next with fewer threads, while CPUs are idle.
        int64_t had_more_ns;          // When it last changed its choice, or tried more threads.
        int64_t settled_pace;         // After the last trial.
    } trial;
};

// For the step at which `countdown` has run out. The team has `size` members. `in_force` says that
// the present choice is being followed, or that it cannot be for a reason that will last.
void governor_tick(struct governor *governor, unsigned size, bool in_force);

// The step after a tick is timed, up to the next step or to the end of its region.
void governor_end_sample(struct governor *governor);

// Goes back to a thread for each member, and tries nothing else for this long.
void governor_stand_down(struct governor *governor, int64_t duration);
