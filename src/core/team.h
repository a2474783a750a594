// Teams and their members.
//
// A team belongs to its primary thread, which keeps it between regions together with its workers.
// So a thread number is always the same thread, and threadprivate data persists. Its memory stays
// until the workers have ended, since an idle worker still reads it.
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "base/deque.h"
#include "core/loop/state.h"
#include "core/task/inbox.h"
#include "sync/barrier.h"
#include "topo/placement.h"

enum { WORK_ARGUMENTS = 5 };

// What each thread of a region does. The front end decides what the words mean.
struct work {
    void (*invoke)(struct thread *self, const struct work *work);
    void (*function)(void);
    union {
        void *pointer;
        uintptr_t number;
    } arguments[WORK_ARGUMENTS];
};

// A region reaches a worker, and its end comes back, on this one cache line.
struct launch {
    _Atomic uint32_t go;     // The parent in the tree raises it, after it has written `work`.
    _Atomic uint32_t joined; // The worker copies `go` when its subtree has finished.
    struct work work;        // With no `invoke`, the worker ends.
};
_Static_assert(sizeof(struct launch) == CACHE_LINE, "a launch is one line");

// An initial thread and the threads that descend from it.
struct contention_group {
    _Atomic unsigned workers; // Those in regions now. Counted only under a thread limit.
    unsigned default_size;    // Of its teams; 0 for the machine's.
    unsigned team_number, num_teams;
    struct team *league; // The threads that run the league's teams, if they run side by side.
};

// Whom a member steals from. It is the owner's copy, so it holds while the team is rearranged.
struct victims {
    struct seat **seats;
    uint16_t *order; // Nearest first; NULL when threads are not bound.
    unsigned count;
    uint64_t region;          // The member's last region.
    int64_t rest_ns, next_ns; // After a steal that did not pay, it leaves the others alone.
    // While it waits in a barrier; otherwise NULL. See member_is_behind.
    const _Atomic uint32_t *gate;
    uint32_t gate_epoch;
};

// One thread's part in one team.
struct member {
    struct seat seat;

    // Constant.
    LINE_ALIGNED struct team *team;
    struct thread *thread;
    pthread_t handle; // Of a worker.
    // The primary thread writes these between regions.
    bool rearranged; // And the owner clears it.
    bool alone;      // In a team of one, or in the child of a fork.
    bool plain;      // Not alone, and neither hooks_exact nor cancellation is on.
    unsigned queue_floor, recursion_floor; // See task_should_run_now.
    struct placement placement;
    // Owner only.
    bool reducing;            // Between REDUCTION_PLAIN and reduction_end.
    unsigned dependent_tasks; // That it has queued.
    struct cursor cursor;
    struct victims victims;
    struct loop loop;
    void (*watched_invoke)(struct thread *self, const struct work *work); // See invoke_watched.

    LINE_ALIGNED struct task implicit;
    LINE_ALIGNED struct launch launch;
    LINE_ALIGNED struct deque deque;
    LINE_ALIGNED struct range range;
    struct awaited_progress awaited;
};

// What a team was last arranged for.
struct arrangement {
    unsigned size;
    enum bind_policy policy;
    struct placement primary;
};

struct team {
    // The primary thread writes these between regions, and only when they change.
    unsigned size;
    unsigned level, active_level;
    bool is_league;
    bool is_initial;           // It stands for the implicit region around an initial task.
    struct member *outer;      // The primary thread's member in the enclosing team.
    struct task *encountering; // And its task there.
    struct contention_group *group;
    struct icvs icvs;
    uint64_t fp_mode;
    struct seat **seats;
    struct placement *placements; // NULL when threads are not bound.
    uint32_t *weights;     // On a hybrid machine: the sum of the capacities before each member.
    FILE *affinity_stream; // Where this region displays its affinity; NULL if it does not.
    // Any member sets these; the primary thread clears them after the region.
    _Atomic bool has_tasks;
    _Atomic uint64_t cancelled_at, loop_cancelled_at; // See cancel.c.

    LINE_ALIGNED struct exchange exchange;
    _Atomic uint64_t singles; // The single constructs that have been taken.
    void *broadcast;          // Written before a barrier, and read after it.

    // In a team that exchanges, each member's last loop in which it has run dry. See steal.c.
    LINE_ALIGNED _Atomic uint64_t dry[EXCHANGE_SEATS];

    LINE_ALIGNED struct sleepers sleepers;
    _Atomic unsigned events_pending; // Detached tasks that are not complete.

    LINE_ALIGNED struct lock reduction_lock;
    struct lock exclusion_lock; // For mutexinoutset.
    struct workshares workshares;
    LINE_ALIGNED struct inbox inbox;

    // The primary thread's own. Thieves read `region`.
    LINE_ALIGNED _Atomic uint64_t region;
    struct team *next_spare;
    struct arrangement arrangement;
    unsigned reserved; // From the contention group.
    unsigned member_count;
    struct team_tables *tables;
    int64_t retry_ns; // When to ask again for threads that the system refused.
    struct contention_group own_group;
    bool program_calls_body; // Kept only while a tool listens.
    struct team_tools tools;
};

static inline struct member *member_of(struct seat *seat) {
    return CONTAINER_OF(seat, struct member, seat);
}
static inline struct member *team_member(const struct team *team, unsigned number) {
    return member_of(team->seats[number]);
}
static inline unsigned member_number(const struct member *member) { return member->seat.number; }
static inline unsigned member_team_size(const struct member *member) { return member->seat.size; }

// The `index`th of victims.count teammates.
static inline struct member *member_victim(const struct member *member, unsigned index) {
    const struct victims *victims = &member->victims;
    if (victims->order) return member_of(victims->seats[victims->order[index]]);
    unsigned number = member_number(member) + 1 + index;
    return member_of(
        victims->seats[number > victims->count ? number - victims->count - 1 : number]);
}

// An idle worker may find a task of a region that it has not entered. This tells it so, if it asks
// after it has seen the task: the task was published after the region's number.
static inline bool member_is_current(const struct member *member) {
    return member->victims.region == load_relaxed(&member->team->region);
}

// A thread that is still in a barrier may find a task of a teammate that has left it. It must not
// run that ahead of its own code after the barrier. As above, it asks after it has seen the task.
static inline bool member_is_behind(const struct member *member) {
    return member->victims.gate && epoch_reached(member->victims.gate, member->victims.gate_epoch);
}

// The member at `level` (from 0 to the member's own) that the thread descends from.
struct member *member_ancestor(struct member *member, unsigned level);

// A team that has only its primary thread; NULL when there is no memory for it.
struct team *team_create(struct thread *primary);

// Ends the workers, and frees each team of a list that next_spare links.
void teams_destroy(struct team *list);

void member_init(struct member *member, struct team *team, struct thread *thread, unsigned number);

// Starts the workers that it lacks, places the threads, and builds the tree. The team is smaller
// than `wanted->size` if the system refuses.
void team_arrange(struct team *team, const struct arrangement *wanted);

// A member takes on the arrangement, on its own thread.
void member_rearrange(struct member *member);

// Call it after a seq_cst fence or write.
void team_wake_all(struct team *team);
