// LLVM's loops that ask for each chunk, and its sections.
#include "abi/kmp/loop.h"

static struct schedule decode(const struct thread *self, int32_t code, int64_t chunk) {
    struct schedule schedule = {.monotonic = !(code & KMP_NONMONOTONIC),
                                .chunk = chunk > 0 ? chunk : 0};
    int32_t kind = code & ~(KMP_MONOTONIC | KMP_NONMONOTONIC | KMP_NO_MERGE);
    schedule.ordered = kind >= KMP_STATIC_CHUNKED + KMP_ORDERED && kind < KMP_DISTRIBUTE_CHUNKED;
    switch (schedule.ordered ? kind - KMP_ORDERED : kind) {
    case KMP_STATIC_STEAL: schedule.monotonic = false; __attribute__((fallthrough));
    case KMP_DYNAMIC: schedule.kind = SCHEDULE_DYNAMIC; break;
    case KMP_GUIDED:
    case KMP_TRAPEZOIDAL:
    case KMP_GUIDED_ITERATIVE:
    case KMP_GUIDED_ANALYTICAL:
    case KMP_GUIDED_SIMD: schedule.kind = SCHEDULE_GUIDED; break;
    case KMP_AUTO: schedule.kind = SCHEDULE_AUTO; break;
    case KMP_RUNTIME: schedule_from_icvs(&schedule, self->task->icvs, SCHEDULE_STATIC); break;
    case KMP_RUNTIME_SIMD:
        schedule_from_icvs(&schedule, self->task->icvs, SCHEDULE_STATIC);
        schedule.chunk *= chunk > 0 ? chunk : 1;
        break;
    case KMP_STATIC_CHUNKED:
    case KMP_STATIC_SIMD: schedule.kind = SCHEDULE_STATIC; break;
    default: schedule.kind = SCHEDULE_STATIC; schedule.chunk = 0;
    }
    return schedule;
}

static NOINLINE void begin(struct kmp_space space, int32_t code, int64_t chunk,
                           const void *caller) {
    struct thread *self = thread_current();
    struct member *member = self->member;
    member->loop.first = space.first;
    member->loop.step = space.step;
    struct schedule schedule = decode(self, code, chunk);
    schedule.monotonic |= settings.monotonic_loops;
    if (unlikely(settings.greedy_static) && schedule.kind == SCHEDULE_STATIC && !schedule.chunk)
        schedule.chunk = divide_up(space.trip_count, member_team_size(member));
    loop_begin(member, space.trip_count, schedule, WORK_LOOP, caller);
}

// Older compilers make no call at the end of a loop, so the last request ends it.
static NOINLINE struct chunk next_or_end(struct member *member, const void *caller) {
    struct chunk chunk = loop_next_slowly(member);
    if (chunk.begin == chunk.end) loop_end(member, caller);
    return chunk;
}

#define DISPATCH_ENTRIES(suffix, type, signed_type, largest)                                       \
    typedef type bound_##suffix;                                                                   \
    typedef signed_type step_##suffix;                                                             \
    LLVM_ENTRY(void, __kmpc_dispatch_init_##suffix, KMP_CALL, int32_t schedule, type lower,        \
               type upper, signed_type step, signed_type chunk) {                                  \
        begin(KMP_SPACE(lower, upper, step), schedule, chunk, CALLER_WITH_SOURCE);                 \
    }                                                                                              \
    LLVM_ENTRY(void, __kmpc_dist_dispatch_init_##suffix, KMP_CALL, int32_t schedule,               \
               int32_t *last, type lower, type upper, signed_type step, signed_type chunk) {       \
        bool last_team;                                                                            \
        begin(kmp_team_share(KMP_SPACE(lower, upper, step), &last_team), schedule, chunk,          \
              CALLER_WITH_SOURCE);                                                                 \
        if (last) *last = last_team;                                                               \
    }                                                                                              \
    static ALWAYS_INLINE int32_t give_##suffix(const struct loop *loop, struct chunk chunk,        \
                                               bound_##suffix *lower, bound_##suffix *upper,       \
                                               step_##suffix *stride) {                            \
        uint64_t first = loop->first;                                                              \
        uint64_t step = loop->step;                                                                \
        *lower = (type)(first + chunk.begin * step);                                               \
        *upper = (type)(first + (chunk.end - 1) * step);                                           \
        if (stride) *stride = (signed_type)step;                                                   \
        return true;                                                                               \
    }                                                                                              \
    static NOINLINE int32_t next_slowly_##suffix(struct member *member, const void *caller,        \
                                                 int32_t *last, bound_##suffix *lower,             \
                                                 bound_##suffix *upper, step_##suffix *stride) {   \
        struct chunk chunk = next_or_end(member, caller);                                          \
        if (chunk.begin == chunk.end) return false;                                                \
        if (last) *last = chunk.end == member->loop.trip_count;                                    \
        return give_##suffix(&member->loop, chunk, lower, upper, stride);                          \
    }                                                                                              \
    LLVM_ENTRY(int32_t, __kmpc_dispatch_next_##suffix, KMP_CALL, int32_t *last,                    \
               bound_##suffix *lower, bound_##suffix *upper, step_##suffix *stride) {              \
        struct member *member = thread_peek()->member;                                             \
        struct chunk chunk;                                                                        \
        if (!loop_next_quickly(member, &chunk))                                                    \
            return next_slowly_##suffix(member, CALLER, last, lower, upper, stride);               \
        if (last) *last = false;                                                                   \
        return give_##suffix(&member->loop, chunk, lower, upper, stride);                          \
    }                                                                                              \
    /* The end of an ordered iteration: the core passes the turn by chunks instead. */             \
    LLVM_ENTRY(void, __kmpc_dispatch_fini_##suffix, KMP_CALL) {}

KMP_LOOP_TYPES(DISPATCH_ENTRIES)

LLVM_ENTRY(void, __kmpc_dispatch_deinit, KMP_CALL) { loop_end(thread_peek()->member, CALLER); }

// The number of sections comes only with each request, so this loop has no end of its own.
LLVM_ENTRY(int32_t, __kmpc_sections_init, KMP_CALL) {
    struct member *member = thread_current()->member;
    struct schedule in_turn = {.kind = SCHEDULE_DYNAMIC, .monotonic = true};
    loop_begin(member, INT32_MAX, in_turn, WORK_SECTIONS, CALLER);
    return member_team_size(member) > 1;
}

LLVM_ENTRY(int32_t, __kmpc_next_section, KMP_CALL, UNUSED int32_t count) {
    return (int32_t)loop_next_slowly(thread_current()->member).begin;
}
EXPORT_LLVM(entry___kmpc_dispatch_deinit, __kmpc_end_sections);
