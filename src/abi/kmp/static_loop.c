// LLVM's static loops are pure arithmetic. The compiler gets a thread's first chunk and a stride,
// which it adds to both bounds, in their own type, until the lower one passes the loop's end.
#include "abi/kmp/loop.h"

struct assignment {
    struct chunk first_chunk;
    uint64_t stride; // In iterations.
    bool has_last;
};

// For a thread with at most one chunk, the stride leads exactly to the end. flang divides by the
// stride, so it is never 0.
static struct assignment only(struct chunk chunk, uint64_t trip_count) {
    if (chunk.begin >= chunk.end) return (struct assignment){{trip_count, trip_count}, 1, false};
    return (struct assignment){chunk, trip_count - chunk.begin, chunk.end == trip_count};
}

// `room` is how many iterations past the last one the type can hold.
static NOINLINE struct assignment assign_chunks(uint64_t trip_count, uint64_t size, unsigned number,
                                                unsigned parts, uint64_t room) {
    uint64_t count = divide_up(trip_count, size);
    if (count <= parts) {
        uint64_t begin = number < count ? number * size : trip_count;
        return only((struct chunk){begin, begin + min_u64(size, trip_count - begin)}, trip_count);
    }
    // Where the strides would overflow, to run each iteration once matters more than who runs it.
    // Chunks of one are exempt, since for those the compiler may ignore the upper bound.
    if (size > 1 && room / size <= parts)
        return only(static_share(trip_count, number, parts), trip_count);
    return (struct assignment){
        {number * size, (number + 1) * size}, size * parts, (count - 1) % parts == number};
}

static ALWAYS_INLINE struct assignment assign(int32_t schedule, struct kmp_space space,
                                              int64_t chunk, uint64_t largest) {
    const struct member *member = thread_current()->member;
    unsigned number = member_number(member);
    unsigned parts = member_team_size(member);
    schedule &= ~(KMP_MONOTONIC | KMP_NONMONOTONIC | KMP_NO_MERGE);
    if (schedule == KMP_DISTRIBUTE || schedule == KMP_DISTRIBUTE_CHUNKED) {
        number = member->team->group->team_number;
        parts = member->team->group->num_teams;
    }
    uint64_t size = chunk > 0 ? chunk : 1;
    if (schedule == KMP_STATIC_SIMD) {
        size *= max_u64(divide_up(divide_up(space.trip_count, parts), size), 1);
    } else if (schedule != KMP_STATIC_CHUNKED && schedule != KMP_DISTRIBUTE_CHUNKED) {
        if (likely(!settings.greedy_static))
            return only(static_share(space.trip_count, number, parts), space.trip_count);
        size = max_u64(divide_up(space.trip_count, parts), 1);
    }
    uint64_t room = space.step == 1 ? largest - (space.first + space.trip_count - 1) : UINT64_MAX;
    return assign_chunks(space.trip_count, size, number, parts, room);
}

static enum work_kind work_kind(const struct kmp_location *location) {
    return kmp_flags(location) & KMP_WORK_SECTIONS     ? WORK_SECTIONS
           : kmp_flags(location) & KMP_WORK_DISTRIBUTE ? WORK_DISTRIBUTE
                                                       : WORK_LOOP;
}

// clang passes a chunk size of 1 where none was given.
static uint64_t given_chunk(int32_t schedule, int64_t chunk) {
    schedule &= ~(KMP_MONOTONIC | KMP_NONMONOTONIC | KMP_NO_MERGE);
    return schedule == KMP_STATIC_CHUNKED && chunk > 0 ? chunk : 0;
}

static COLD void announce(const struct kmp_location *location, uint64_t trip_count,
                          uint64_t chunk_size, struct chunk chunk, const void *caller) {
    kmp_announce_source(location, caller);
    struct work_size size = {.count = trip_count, .schedule = SCHEDULE_STATIC, .chunk = chunk_size};
    hooks_emit(EVENT_WORK_BEGIN, caller, &size, work_kind(location));
    if (chunk.begin < chunk.end) hooks_emit(EVENT_CHUNK, caller, &chunk, work_kind(location));
}

// An empty chunk lies just past the loop's end. An empty loop keeps the bounds that it has.
#define STATIC_ENTRIES(suffix, type, signed_type, largest)                                         \
    typedef type bound_##suffix;                                                                   \
    typedef signed_type step_##suffix;                                                             \
    static ALWAYS_INLINE void start_##suffix(                                                      \
        const struct kmp_location *location, int32_t schedule, struct kmp_space space,             \
        int32_t *last, bound_##suffix *lower, bound_##suffix *upper, step_##suffix *stride,        \
        int64_t chunk, const void *caller) {                                                       \
        struct assignment mine = assign(schedule, space, chunk, largest);                          \
        if (last) *last = mine.has_last;                                                           \
        *stride = (signed_type)(mine.stride * space.step);                                         \
        if (space.trip_count) {                                                                    \
            *lower = (type)(space.first + mine.first_chunk.begin * space.step);                    \
            *upper = (type)(space.first + (mine.first_chunk.end - 1) * space.step);                \
        }                                                                                          \
        if (unlikely(hooks_on))                                                                    \
            announce(location, space.trip_count, given_chunk(schedule, chunk), mine.first_chunk,   \
                     caller);                                                                      \
    }                                                                                              \
    LLVM_ENTRY(void, __kmpc_for_static_init_##suffix, KMP_CALL, int32_t schedule, int32_t *last,   \
               bound_##suffix *lower, bound_##suffix *upper, step_##suffix *stride,                \
               signed_type step, signed_type chunk) {                                              \
        start_##suffix(location, schedule, KMP_SPACE(*lower, *upper, step), last, lower, upper,    \
                       stride, chunk, CALLER);                                                     \
    }                                                                                              \
    LLVM_ENTRY(void, __kmpc_team_static_init_##suffix, KMP_CALL, int32_t *last,                    \
               bound_##suffix *lower, bound_##suffix *upper, step_##suffix *stride,                \
               signed_type step, signed_type chunk) {                                              \
        entry___kmpc_for_static_init_##suffix(location, gtid, KMP_DISTRIBUTE_CHUNKED, last, lower, \
                                              upper, stride, step, chunk);                         \
    }                                                                                              \
    LLVM_ENTRY(void, __kmpc_dist_for_static_init_##suffix, KMP_CALL, int32_t schedule,             \
               int32_t *last, bound_##suffix *lower, bound_##suffix *upper,                        \
               bound_##suffix *team_upper, step_##suffix *stride, signed_type step,                \
               signed_type chunk) {                                                                \
        bool last_team;                                                                            \
        struct kmp_space share = kmp_team_share(KMP_SPACE(*lower, *upper, step), &last_team);      \
        *lower = (type)share.first;                                                                \
        *upper = *team_upper = (type)(share.first + (share.trip_count - 1) * share.step);          \
        start_##suffix(location, schedule, share, last, lower, upper, stride, chunk, CALLER);      \
        if (last) *last &= last_team;                                                              \
    }

KMP_LOOP_TYPES(STATIC_ENTRIES)

LLVM_ENTRY(void, __kmpc_for_static_fini, KMP_CALL) {
    EMIT(EVENT_WORK_END, CALLER, NULL, work_kind(location));
}
