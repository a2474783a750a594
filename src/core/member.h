// A member is one thread's part in one team. It belongs to the team, and outlasts the threads that
// take it on. Each feature keeps its part of a member in a struct of its own.
#pragma once

#include "core/loop/state.h"
#include "core/task/state.h"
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

// How far a member has come in its team's sequence of constructs. All members pass through the
// same values, so one that has sat some regions out catches up by copying the primary thread's.
// Cursors are compared with memcmp, so there is no padding.
struct cursor {
    uint64_t singles; // For the team's counter of that name.
    uint64_t stealing_loops;
    uint64_t reductions;
    struct workshare_cursor workshare;
};

// See reduction.c.
struct member_reduction {
    LINE_ALIGNED _Atomic uint64_t offer; // The owner and its parent in the tree write it.
    void *contribution;
    // Owner only.
    _Alignas(CACHE_LINE) bool adding; // Between REDUCTION_PLAIN and reduction_end.
    unsigned times_given_up;
};

// What members can share, nearest first: a core, a last-level cache, and a NUMA node in a package.
enum ring { RING_CORE, RING_CACHE, RING_NODE, RINGS };

// See locality.h.
struct member_locality {
    _Atomic(struct member *) neighbours[RINGS]; // The primary thread writes them.
    int first_cpu; // Where its worker started, or -1. The primary thread writes it.
    // The owner writes these during regions, and the primary thread reads them between regions.
    int cpu;
    struct location location;
    bool follows; // Its team follows where its threads run.
};

struct member {
    struct seat seat;

    LINE_ALIGNED struct team *team; // Constant.
    _Atomic bool occupied;          // A worker has it, or has yet to let go of it. See worker.h.
    struct member_locality locality;

    // Owner only.
    LINE_ALIGNED uint64_t region; // The number of the last region that it has entered.
    bool alone;                   // In a team of one, or in the child of a fork.
    bool plain;                   // Not alone, and neither hooks_exact nor cancellation is on.
    struct placement placement;
    struct cursor cursor;
    uint32_t next_base; // The positions that stealing loops have used since the last barrier.
    struct loop loop;
    struct pace_history paces;
    void (*watched_invoke)(struct thread *self, const struct work *work); // See invoke_watched.

    LINE_ALIGNED struct task implicit;
    LINE_ALIGNED struct range range;
    struct member_tasks tasks;
    struct member_reduction reduction;
};

static inline struct member *member_of(struct seat *seat) {
    return CONTAINER_OF(seat, struct member, seat);
}
static inline unsigned member_number(const struct member *member) { return member->seat.number; }
static inline unsigned member_team_size(const struct member *member) { return member->seat.size; }

// The next in a ring of the members that share something. It is NULL where that is not known, or
// where the whole team shares it. A ring may hold members that the team has left out.
static inline struct member *member_neighbour(const struct member *member, enum ring ring) {
    return load_acquire(&member->locality.neighbours[ring]);
}
