// What members and teams keep for their tasks.
#pragma once

#include "base/deque.h"
#include "base/heap.h"
#include "core/task/task.h"
#include "sync/lock.h"

// The three sets of members that a team keeps. See board.h.
enum roster { ROSTER_WORK, ROSTER_IDLE, ROSTER_CHOOSY, ROSTERS };

struct roster_word {
    LINE_ALIGNED _Atomic uint64_t bits;
};

// What a member has learnt from its attempts to steal. Owner only.
struct thief {
    struct member *victim;    // The teammate that last had a task for it, or NULL.
    struct member *neighbour; // The last that it has asked in `ring`, or NULL.
    unsigned ring;
    unsigned rest, polls_to_rest;
    unsigned vain_probes;
    unsigned victims; // About how many deques were on the board when it last looked.
    uint32_t random;
    int32_t nap_ns;
};

struct member_tasks {
    LINE_ALIGNED struct deque deque;

    // Owner only.
    LINE_ALIGNED unsigned floor; // With this many in its deque, it runs a new task on the spot.
    unsigned usual_floor;        // See task_review_floor.
    bool as_libgomp;             // Otherwise tasks are scheduled as libomp does it.
    unsigned dependent_tasks;    // That it has queued.
    // While it waits in a barrier; otherwise NULL. See member_is_behind.
    const _Atomic uint64_t *gate;
    uint64_t gate_epoch;
    struct thief thief;
    struct roster_word *group; // The `groups` of the first member in its group.

    struct roster_word groups[ROSTERS]; // Only the first member of each group uses its own.
};

// See inbox.h. All is written under the lock.
struct inbox {
    struct lock lock;
    _Atomic unsigned count;
    uint64_t posts;
    task_heap ready;
    struct inbox_entry *newest[4]; // By the low bits of its priority. NULL once that one is taken.
    LINE_ALIGNED _Atomic(struct task *) fulfilled; // Every poll reads it while the inbox has tasks.
};

struct team_tasks {
    struct roster_word roots[ROSTERS];
    LINE_ALIGNED _Atomic int
        called; // Sleepers that were called, and have yet to begin their sweep.
    LINE_ALIGNED struct inbox inbox;
    LINE_ALIGNED _Atomic unsigned events_pending; // Detached tasks that are not complete.
    struct lock exclusion_lock;                   // For mutexinoutset.
};
