#include "abi/gomp/loop.h"

#include "abi/export.h"
#include "abi/gomp/task_reduction.h"
#include "core/barrier.h"
#include "core/loop/doacross.h"
#include "core/loop/workshare.h"

static struct gomp_space space_of(bool empty, bool up, uint64_t first, uint64_t bound,
                                  uint64_t step) {
    uint64_t trips = empty ? 0 : divide_up(up ? bound - first : first - bound, up ? step : -step);
    return (struct gomp_space){first, bound, step, trips};
}

NOINLINE struct gomp_space gomp_signed_space(long first, long bound, long step) {
    return space_of(step > 0 ? first >= bound : first <= bound, step > 0, first, bound, step);
}

NOINLINE struct gomp_space gomp_unsigned_space(bool up, gomp_ull first, gomp_ull bound,
                                               gomp_ull step) {
    return space_of(up ? first >= bound : first <= bound, up, first, bound, step);
}

// libgomp hands chunks out in rising order whatever the modifier, and GCC's programs rely on that.
struct schedule gomp_schedule(const struct thread *self, unsigned long code, uint64_t chunk) {
    unsigned kind = code & GOMP_KIND_MASK;
    struct schedule schedule = {kind, true, code & GOMP_ORDERED, chunk};
    if (kind == GOMP_RUNTIME || kind == GOMP_NONMONOTONIC_RUNTIME)
        schedule_from_icvs(&schedule, self->task->icvs, SCHEDULE_DYNAMIC);
    return schedule;
}

void gomp_loop_begin(struct member *member, const struct gomp_space *space,
                     struct schedule schedule, const void *caller) {
    member->loop.first = space->first;
    member->loop.bound = space->bound;
    member->loop.step = space->step;
    loop_begin(member, space->trip_count, schedule, WORK_LOOP, caller);
}

// One step past the last iteration could overflow, so the last chunk ends at the bound.
static NOINLINE bool next_slowly(struct member *member, void *first, void *bound, size_t width) {
    const struct loop *loop = &member->loop;
    struct chunk chunk = loop_next_slowly(member);
    if (chunk.begin == chunk.end) return false;
    gomp_store(first, loop->first + chunk.begin * loop->step, width);
    gomp_store(bound,
               chunk.end == loop->trip_count ? loop->bound : loop->first + chunk.end * loop->step,
               width);
    return true;
}

ALWAYS_INLINE bool gomp_loop_next(struct member *member, void *first, void *bound, size_t width) {
    struct chunk chunk;
    if (!loop_next_quickly(member, &chunk)) return next_slowly(member, first, bound, width);
    uint64_t origin = member->loop.first;
    uint64_t step = member->loop.step;
    gomp_store(first, origin + chunk.begin * step, width);
    gomp_store(bound, origin + chunk.end * step, width);
    return true;
}

void gomp_workshare_extras(struct thread *self, uintptr_t *reductions, void **memory,
                           const void *caller) {
    if (reductions) gomp_workshare_reduction_begin(self, reductions, caller);
    if (memory) {
        self->member->loop.scratch = scratch_acquire(self->member, (uintptr_t)*memory, 1);
        *memory = self->member->loop.scratch->memory;
    }
}

bool gomp_workshare_end(bool barrier, const void *caller) {
    struct thread *self = thread_current();
    struct member *member = self->member;
    loop_end(member, caller);
    if (unlikely(member->loop.doacross)) doacross_end(member);
    if (unlikely(member->loop.scratch)) scratch_release(member, &member->loop.scratch);
    return barrier && !team_barrier(self, SYNC_BARRIER_WORKSHARE, caller);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_loop_end, void) { gomp_workshare_end(true, CALLER); }
GNU_ENTRY("GOMP_1.0", void, GOMP_loop_end_nowait, void) { gomp_workshare_end(false, CALLER); }
GNU_ENTRY("GOMP_4.0", bool, GOMP_loop_end_cancel, void) { return gomp_workshare_end(true, CALLER); }

// The member remembers its schedule, so these serve every name for the next chunk.
static bool next(long *first, long *bound) {
    return gomp_loop_next(thread_peek()->member, first, bound, sizeof *first);
}

static bool next_ull(gomp_ull *first, gomp_ull *bound) {
    return gomp_loop_next(thread_peek()->member, first, bound, sizeof *first);
}

// With no `first`, GCC splits a static loop itself and wanted only the extras.
static NOINLINE bool start(struct gomp_space space, unsigned long code, uint64_t chunk, void *first,
                           void *bound, size_t width, const void *caller) {
    struct thread *self = thread_current();
    if (!first) return true;
    gomp_loop_begin(self->member, &space, gomp_schedule(self, code, chunk), caller);
    return gomp_loop_next(self->member, first, bound, width);
}
#define START(space, code, chunk) start(space, code, chunk, first, bound, sizeof *first, CALLER)

// The name, the schedule, and the versions of the `long` and `ull` entry points.
#define CHUNKED_SCHEDULES(X)                                                                       \
    X(static, SCHEDULE_STATIC, "GOMP_1.0", "GOMP_2.0")                                             \
    X(dynamic, SCHEDULE_DYNAMIC, "GOMP_1.0", "GOMP_2.0")                                           \
    X(guided, SCHEDULE_GUIDED, "GOMP_1.0", "GOMP_2.0")                                             \
    X(nonmonotonic_dynamic, SCHEDULE_DYNAMIC, "GOMP_4.5", "GOMP_4.5")                              \
    X(nonmonotonic_guided, SCHEDULE_GUIDED, "GOMP_4.5", "GOMP_4.5")                                \
    X(ordered_static, SCHEDULE_STATIC | GOMP_ORDERED, "GOMP_1.0", "GOMP_2.0")                      \
    X(ordered_dynamic, SCHEDULE_DYNAMIC | GOMP_ORDERED, "GOMP_1.0", "GOMP_2.0")                    \
    X(ordered_guided, SCHEDULE_GUIDED | GOMP_ORDERED, "GOMP_1.0", "GOMP_2.0")
#define RUNTIME_SCHEDULES(X)                                                                       \
    X(runtime, GOMP_RUNTIME, "GOMP_1.0", "GOMP_2.0")                                               \
    X(nonmonotonic_runtime, GOMP_RUNTIME, "GOMP_5.0", "GOMP_5.0")                                  \
    X(maybe_nonmonotonic_runtime, GOMP_RUNTIME, "GOMP_5.0", "GOMP_5.0")                            \
    X(ordered_runtime, GOMP_RUNTIME | GOMP_ORDERED, "GOMP_1.0", "GOMP_2.0")

#define NEXT_ENTRIES(name, code, version, ull_version)                                             \
    EXPORT_GNU(next, GOMP_loop_##name##_next, version);                                            \
    EXPORT_GNU(next_ull, GOMP_loop_ull_##name##_next, ull_version);

#define CHUNKED_ENTRIES(name, code, version, ull_version)                                          \
    GNU_ENTRY(version, bool, GOMP_loop_##name##_start, long from, long to, long step, long chunk,  \
              long *first, long *bound) {                                                          \
        return START(gomp_signed_space(from, to, step), code, gomp_signed_chunk(chunk));           \
    }                                                                                              \
    GNU_ENTRY(ull_version, bool, GOMP_loop_ull_##name##_start, bool up, gomp_ull from,             \
              gomp_ull to, gomp_ull step, gomp_ull chunk, gomp_ull *first, gomp_ull *bound) {      \
        return START(gomp_unsigned_space(up, from, to, step), code, chunk);                        \
    }

#define RUNTIME_ENTRIES(name, code, version, ull_version)                                          \
    GNU_ENTRY(version, bool, GOMP_loop_##name##_start, long from, long to, long step, long *first, \
              long *bound) {                                                                       \
        return START(gomp_signed_space(from, to, step), code, 0);                                  \
    }                                                                                              \
    GNU_ENTRY(ull_version, bool, GOMP_loop_ull_##name##_start, bool up, gomp_ull from,             \
              gomp_ull to, gomp_ull step, gomp_ull *first, gomp_ull *bound) {                      \
        return START(gomp_unsigned_space(up, from, to, step), code, 0);                            \
    }

#define GENERAL_ENTRIES(name, ull_name, ordered)                                                   \
    GNU_ENTRY("GOMP_5.0", bool, name, long from, long to, long step, long code, long chunk,        \
              long *first, long *bound, uintptr_t *reductions, void **memory) {                    \
        gomp_workshare_extras(thread_current(), reductions, memory, CALLER);                       \
        return START(gomp_signed_space(from, to, step), code | (ordered),                          \
                     gomp_signed_chunk(chunk));                                                    \
    }                                                                                              \
    GNU_ENTRY("GOMP_5.0", bool, ull_name, bool up, gomp_ull from, gomp_ull to, gomp_ull step,      \
              long code, gomp_ull chunk, gomp_ull *first, gomp_ull *bound, uintptr_t *reductions,  \
              void **memory) {                                                                     \
        gomp_workshare_extras(thread_current(), reductions, memory, CALLER);                       \
        return START(gomp_unsigned_space(up, from, to, step), code | (ordered), chunk);            \
    }

CHUNKED_SCHEDULES(NEXT_ENTRIES)
RUNTIME_SCHEDULES(NEXT_ENTRIES)
CHUNKED_SCHEDULES(CHUNKED_ENTRIES)
RUNTIME_SCHEDULES(RUNTIME_ENTRIES)
GENERAL_ENTRIES(GOMP_loop_start, GOMP_loop_ull_start, 0)
GENERAL_ENTRIES(GOMP_loop_ordered_start, GOMP_loop_ull_ordered_start, GOMP_ORDERED)
