// Worksharing loops and sections, in one form: iterations numbered from 0 to a trip count.
#pragma once

#include "core/loop/steal.h"

struct schedule {
    enum schedule_kind kind;
    bool monotonic;
    bool ordered;
    uint64_t chunk; // 0 when not given.
};

// The iterations [begin, end).
struct chunk {
    uint64_t begin, end;
};

// Replaces the kind and chunk with those of run-sched-var, or with `unset` if that has none.
void schedule_from_icvs(struct schedule *schedule, const struct icvs *icvs,
                        enum schedule_kind unset);

// Part `number` of `parts` nearly equal ones. The first are the longer, as in GCC's inline code.
static inline struct chunk static_share(uint64_t trip_count, unsigned number, unsigned parts) {
    uint64_t length = divide(trip_count, parts);
    uint64_t longer = trip_count - length * parts;
    uint64_t begin = number * length + min_u64(number, longer);
    return (struct chunk){begin, begin + length + (number < longer)};
}

void loop_begin(struct member *member, uint64_t trip_count, struct schedule schedule,
                enum work_kind kind, const void *caller);

// After loop_begin with monotonic chunks of one iteration: each request then gets only one, though
// the core would otherwise join them where nobody can tell.
void loop_keep_iterations_apart(struct member *member);

// An empty chunk says that there are no more. A thread gets nothing after the loop's last
// iteration, since both compilers copy lastprivate values out after a thread's final chunk.
struct chunk loop_next_slowly(struct member *member);

// Returns false when the caller must ask loop_next_slowly. It never gives the last iteration.
static ALWAYS_INLINE bool loop_next_quickly(struct member *member, struct chunk *chunk) {
    uint64_t index;
    if (unlikely(!member->loop.quick) || unlikely(!steal_take_own(member, &index))) return false;
    chunk->begin = index * member->loop.chunk_size;
    chunk->end = chunk->begin + member->loop.chunk_size;
    return true;
}

// There is no barrier in it. It does nothing when the member is in no loop.
void loop_end(struct member *member, const void *caller);
