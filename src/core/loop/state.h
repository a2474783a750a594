// What members and teams keep for worksharing loops.
#pragma once

#include "hooks/hooks.h"
#include "sync/lock.h"

enum loop_method { LOOP_DONE, LOOP_STATIC, LOOP_COUNTER, LOOP_GUIDED, LOOP_STEALING };

// The loop that a member is in. Iterations are numbered from 0. Owner only.
struct loop {
    bool quick; // Chunks come straight from the member's range.
    bool active;
    bool ordered;
    bool patient;   // It waits a moment before it first steals.
    uint8_t method; // An enum loop_method.
    uint8_t kind;   // An enum work_kind.
    uint32_t base;  // The position of chunk 0 in ranges.
    uint64_t chunk_size, chunk_count, trip_count;
    uint64_t first, step, bound; // For the front end: how numbers map to values.
    uint64_t next_chunk;         // Of a static loop.
    struct workshare *share;
    struct scratch *scratch; // The front end's; released with the loop.

    struct turn {
        uint64_t begin, end; // The chunk in hand.
        uint64_t regions;    // The ordered regions that it has finished.
        bool owed;           // The turn has yet to pass from `begin` to `end`.
        enum { PASS_UNKNOWN, PASS_EARLY, PASS_LATE } passing;
    } turn;
    struct doacross *doacross;
};

// What teammates may take of a member's loops. See steal.c.
struct range {
    _Atomic uint64_t chunks;
    _Atomic uint64_t share_claimed; // The last loop whose first share for this member is taken.
    _Atomic uint64_t final_claimed; // In the last member only: the same for the final chunk.
};

// Where a member is in its team's sequence of constructs. All members pass the same values.
// The owner writes it during regions, and the primary thread between them.
struct cursor {
    uint64_t singles; // For the team's counter of that name.
    uint64_t stealing_loops;
    uint32_t next_base; // Positions handed out since the last barrier.
    unsigned slot;
    struct workshare_block *block;
};

// A team's shared state for constructs that need some. See workshare.c.
struct workshares {
    _Atomic(struct workshare_block *) oldest, spare;
    struct lock lock;
    struct scratch *scratches; // Under the lock.
};

// What a member sleeps for in an ordered or doacross loop. The owner writes it before it sleeps.
struct awaited_progress {
    _Atomic(const void *) word;
    _Atomic uint64_t mask, value;
};
