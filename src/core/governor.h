// The governor finds out by trial how many kernel threads run a thread's outermost regions fastest.
//
// It counts *steps*, which are regions and their barriers, and divides the wall time by them. The
// time between regions is included, since spinning workers and cold caches slow that down too. Now
// and then it runs for some milliseconds on more or on fewer threads, and keeps what was faster. It
// pauses between trials for many times what the last one has lost.
//
// It only chooses a number. core/folding.h says what is done with it.
#pragma once

#include "base/compiler.h"

// Steps and the time that they took.
struct tally {
    double steps, ns;
};

// Owner only; zeroed at first.
struct governor {
    int countdown;    // The steps until it next looks at the clock.
    unsigned stride;  // What the countdown began with.
    unsigned threads; // Its present choice; 0 for one for each member.
    bool is_crowded;  // The process had to share its CPUs when it last ran on more threads.

    unsigned calm_windows;

    uint64_t steps;
    int64_t tick_ns, sample_since_ns;
    double step_length_ns; // Of the sampled steps, without the time between regions.
    struct tally window, recent;
    int64_t preemptions, preemptions_ns;

    struct trial {
        bool is_on;
        unsigned incumbent; // The choice to go back to.
        unsigned warm_up;   // The ticks that are not counted.
        unsigned windows;   // The half windows that it has been judged after.
        bool was_crowded;
        bool is_urgent; // The machine or the work has changed since the last.
        unsigned turn, losses;
        int64_t earliest_ns, next_ns; // For the next trial, with a special cause and without.
        double settled_pace;          // The time for each step after the last one.
    } trial;
};

// For the step at which `countdown` has run out. The team has `size` members. `in_force` says that
// the present choice is being followed, or that it cannot be for a reason that will last.
void governor_tick(struct governor *governor, unsigned size, bool in_force);

// The step after a tick is timed, up to the next step or to the end of its region.
void governor_end_sample(struct governor *governor);

// Goes back to a thread for each member, and tries nothing else for this long.
void governor_stand_down(struct governor *governor, int64_t duration);
