// What members and teams keep for worksharing loops.
#pragma once

#include "core/pace.h"
#include "hooks/hooks.h"
#include "sync/lock.h"

enum loop_method { LOOP_DONE, LOOP_STATIC, LOOP_COUNTER, LOOP_GUIDED, LOOP_STEALING };

// The loop that a member is in. Iterations are numbered from 0. Owner only.
struct loop {
    bool quick; // Chunks come straight from the member's range.
    bool active;
    bool ordered;
    bool is_static;     // Its schedule says which member runs each chunk.
    bool paced;         // It claims as many chunks at once as `pace` says.
    bool patient;       // It waits a moment before it first steals.
    bool came_too_late; // The last loop with a counter was over before its first claim.
    uint8_t method;     // An enum loop_method.
    uint8_t kind;       // An enum work_kind.
    uint32_t base;      // The position of chunk 0 in ranges.
    uint64_t chunk_size, chunk_count, trip_count;
    uint64_t first, step, bound; // For the front end: how numbers map to values.
    uint64_t next_chunk; // Of a static loop. In others, the end of the last claim that it knows of.
    uint64_t next_claim; // Of a guided loop: the number of the claim that begins at `next_chunk`.
    uint64_t taken_by_others; // From the counter, between its last two claims.
    unsigned victim;          // Of a stealing loop: how far after itself it last found chunks.
    const void *site;
    struct pace pace;
    struct workshare *share;
    struct scratch *scratch; // The front end's; released with the loop.

    struct turn {
        uint64_t ticket, iterations; // Of the chunk in hand. Chunks are numbered in their order.
        uint64_t regions;            // The ordered regions that it has finished.
        bool owed;                   // The turn has yet to pass to the next ticket.
        enum { PASS_UNKNOWN, PASS_EARLY, PASS_LATE } passing;
    } turn;
    struct scratch *turns; // In a large team: a ring of words on which turns are passed.
    struct doacross *doacross;
};

// What teammates may take of a member's loops. See steal.c.
struct range {
    _Atomic uint64_t chunks;
    _Atomic uint64_t share_claimed; // The last loop whose first share for this member is taken.
    _Atomic uint64_t left_region; // The last region that the member has left after a cancellation.
};

// Where a member is in its team's chain of workshares.
struct workshare_cursor {
    struct workshare_block *block;
    size_t slot;
};

// A team's shared state for constructs that need some. See workshare.c.
struct workshares {
    _Atomic(struct workshare_block *) oldest, spare;
    struct lock lock;
    struct scratch *scratches; // Under the lock.
};

// For each of eight members, or of eight such lines: the last loop in which they have run dry.
enum { DRY_RADIX = 8 };
struct dry_line {
    LINE_ALIGNED _Atomic uint64_t loops[DRY_RADIX];
};

struct team_loops {
    // The primary thread writes these between regions. See steal.c.
    struct dry_line *dry;
    unsigned dry_capacity; // In members.
    uint32_t *weights;     // On a hybrid machine: the sum of the capacities before each member.
    LINE_ALIGNED _Atomic uint64_t last_theft;    // The last loop in which a member began to steal.
    LINE_ALIGNED _Atomic uint64_t final_claimed; // The last loop whose final chunk is taken.
    LINE_ALIGNED struct workshares workshares;
};
