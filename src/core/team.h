// A team is the members of a region. Its primary thread keeps it for the next region.
//
// A team has the members of its largest region so far, and a smaller region uses the first of them.
// Teams and members are recycled but never freed, since idle workers and late wakers still read
// them.
#pragma once

#include <stdio.h>

#include "core/member.h"

// An initial thread and the threads that descend from it.
struct contention_group {
    _Atomic unsigned workers; // Those in regions now. Counted only under a thread limit.
    unsigned default_size;    // Of its teams; 0 for the machine's.
    unsigned team_number, num_teams;
    struct team *league; // The threads that run the league's teams, if they run side by side.
};

// What a region asks of its team.
struct arrangement {
    unsigned size;
    enum bind_policy policy;
    bool as_libgomp; // See member_tasks.
    bool stays;      // A team of one whose thread keeps `primary` as its placement.
    struct placement primary;
};

// The places of a bound team of one size.
struct seating {
    unsigned size;
    struct placement *placements;
    uint32_t *weights; // See team_loops.
};

// See worker_pool.c.
struct staffing {
    _Atomic uint32_t counts;
    bool keeps_workers; // Otherwise it lends them between its regions.
    bool is_listed;
    struct team *next_listed;
    int64_t retry_ns; // When to ask again for threads that the system refused.
};

// See locality.h.
struct team_locality {
    _Atomic unsigned moves; // Members add to it.
    bool follows, has_asked;
    int64_t since_ns; // When the team last grew, or was regrouped.
    _Atomic uint64_t regroup_epoch, regrouped_epoch;
    _Atomic unsigned gathered;
};

struct team {
    // The primary thread writes these between regions, and only when they change.
    unsigned level, active_level;
    bool is_league;
    bool is_initial;           // It stands for the implicit region around an initial task.
    bool is_governed;          // See folding.h.
    bool as_libgomp;           // See member_tasks.
    bool keeps_fp_modes;       // See describe_fp_mode.
    struct member *outer;      // The primary thread's member in the enclosing team.
    struct task *encountering; // And its task there.
    struct contention_group *group;
    struct icvs icvs;
    uint64_t fp_mode;
    _Atomic(struct seat **) seats;
    _Atomic unsigned member_count;
    struct placement *placements; // NULL when threads are not bound.
    FILE *affinity_stream;        // Where this region displays its affinity; NULL if it does not.
    // Any member sets these, and the primary thread clears them after the region. See cancel.c.
    struct {
        _Atomic uint64_t region, loop;
    } cancellation;

    LINE_ALIGNED _Atomic uint64_t singles; // The single constructs that have been taken.
    struct exchange exchange;
    void *broadcast; // Written before a barrier, and read after it.

    // What a member that has sat a region out copies. The primary thread writes it.
    LINE_ALIGNED struct cursor cursor;
    uint64_t epoch;

    LINE_ALIGNED struct lock reduction_lock;
    LINE_ALIGNED _Atomic int unwoken; // See alarm.h.
    struct team_loops loops;
    struct team_tasks tasks;
    LINE_ALIGNED struct team_locality locality;

    // The primary thread's own. Thieves read `region`, and tools read `size`.
    LINE_ALIGNED _Atomic uint64_t region;
    unsigned size;
    uint64_t last_fp_mode; // Its own, at the end of the last region.
    struct team *next_spare;
    struct arrangement arrangement;
    struct seating seatings[2]; // The first is in use, and the second is for the size before.
    unsigned reserved;          // From the contention group.
    struct team_tables *tables;
    struct staffing staffing;
    struct contention_group own_group;
    bool program_calls_body; // Kept only while a tool listens.
    struct team_tools tools;
};

static inline struct member *team_member(const struct team *team, unsigned number) {
    return member_of(load_acquire(&team->seats)[number]);
}

// An idle worker may find a task of a region that it has not entered. This tells it so, if it asks
// after it has seen the task: the task was published after the region's number.
static inline bool member_is_current(const struct member *member) {
    return member->region == load_relaxed(&member->team->region);
}

// The member at `level` (from 0 to the member's own) that the thread descends from.
struct member *member_ancestor(struct member *member, unsigned level);

// A team that has only its primary thread; NULL when there is no memory for it.
struct team *team_create(struct thread *primary);

// For a team that has no workers.
void team_recycle(struct team *team);

// In the child of a fork.
void teams_unlock_recycled(void);

// Gets the workers that the team lacks, and places them. The team is smaller than `wanted->size`
// if the system refuses threads. When only the size changes this takes constant time, unless the
// threads are bound and the size is not one of the last two.
void team_arrange(struct thread *self, struct team *team, const struct arrangement *wanted);

// Builds the tree anew, for members that are at `placements`, which may be NULL.
void team_link(struct team *team, const struct placement placements[]);

// Between regions: has each member call member_rejoin when it next enters one.
void team_make_all_rejoin(struct team *team);

// After a cancelled region, whose members have fallen out of step: all start again from zero.
void team_restart(struct team *team);

// A member does the first on entering a region if it was not in the one before, and otherwise the
// second if the size has changed.
void member_rejoin(struct member *member, unsigned size);
void member_resize(struct member *member, unsigned size);

// Call it after a seq_cst fence or write.
void team_wake_all(struct team *team);
