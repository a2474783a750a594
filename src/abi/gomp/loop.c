#include "abi/gomp/loop.h"

#include <string.h>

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

static void store_value(void *where, uint64_t value) { memcpy(where, &value, sizeof value); }

// One step past the last iteration could overflow, so the last chunk ends at the bound.
static NOINLINE bool next_slowly(struct member *member, void *first, void *bound) {
    const struct loop *loop = &member->loop;
    struct chunk chunk = loop_next_slowly(member);
    if (chunk.begin == chunk.end) return false;
    store_value(first, loop->first + chunk.begin * loop->step);
    store_value(bound,
                chunk.end == loop->trip_count ? loop->bound : loop->first + chunk.end * loop->step);
    return true;
}

ALWAYS_INLINE bool gomp_loop_next(struct member *member, void *first, void *bound) {
    struct chunk chunk;
    if (!loop_next_quickly(member, &chunk)) return next_slowly(member, first, bound);
    uint64_t origin = member->loop.first;
    uint64_t step = member->loop.step;
    store_value(first, origin + chunk.begin * step);
    store_value(bound, origin + chunk.end * step);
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

// The member remembers its schedule, so one function serves every name for the next chunk.
static bool next(void *first, void *bound) {
    return gomp_loop_next(thread_peek()->member, first, bound);
}

// With no `first`, GCC splits a static loop itself and wanted only the extras.
static NOINLINE bool start(struct gomp_space space, unsigned long code, uint64_t chunk, void *first,
                           void *bound, const void *caller) {
    struct thread *self = thread_current();
    if (!first) return true;
    gomp_loop_begin(self->member, &space, gomp_schedule(self, code, chunk), caller);
    return gomp_loop_next(self->member, first, bound);
}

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
    EXPORT_GNU(next, GOMP_loop_ull_##name##_next, ull_version);

#define CHUNKED_ENTRIES(name, code, version, ull_version)                                          \
    GNU_ENTRY(version, bool, GOMP_loop_##name##_start, long from, long to, long step, long chunk,  \
              long *first, long *bound) {                                                          \
        return start(gomp_signed_space(from, to, step), code, gomp_signed_chunk(chunk), first,     \
                     bound, CALLER);                                                               \
    }                                                                                              \
    GNU_ENTRY(ull_version, bool, GOMP_loop_ull_##name##_start, bool up, gomp_ull from,             \
              gomp_ull to, gomp_ull step, gomp_ull chunk, gomp_ull *first, gomp_ull *bound) {      \
        return start(gomp_unsigned_space(up, from, to, step), code, chunk, first, bound, CALLER);  \
    }

#define RUNTIME_ENTRIES(name, code, version, ull_version)                                          \
    GNU_ENTRY(version, bool, GOMP_loop_##name##_start, long from, long to, long step, long *first, \
              long *bound) {                                                                       \
        return start(gomp_signed_space(from, to, step), code, 0, first, bound, CALLER);            \
    }                                                                                              \
    GNU_ENTRY(ull_version, bool, GOMP_loop_ull_##name##_start, bool up, gomp_ull from,             \
              gomp_ull to, gomp_ull step, gomp_ull *first, gomp_ull *bound) {                      \
        return start(gomp_unsigned_space(up, from, to, step), code, 0, first, bound, CALLER);      \
    }

#define GENERAL_ENTRIES(name, ull_name, ordered)                                                   \
    GNU_ENTRY("GOMP_5.0", bool, name, long from, long to, long step, long code, long chunk,        \
              long *first, long *bound, uintptr_t *reductions, void **memory) {                    \
        gomp_workshare_extras(thread_current(), reductions, memory, CALLER);                       \
        return start(gomp_signed_space(from, to, step), code | (ordered),                          \
                     gomp_signed_chunk(chunk), first, bound, CALLER);                              \
    }                                                                                              \
    GNU_ENTRY("GOMP_5.0", bool, ull_name, bool up, gomp_ull from, gomp_ull to, gomp_ull step,      \
              long code, gomp_ull chunk, gomp_ull *first, gomp_ull *bound, uintptr_t *reductions,  \
              void **memory) {                                                                     \
        gomp_workshare_extras(thread_current(), reductions, memory, CALLER);                       \
        return start(gomp_unsigned_space(up, from, to, step), code | (ordered), chunk, first,      \
                     bound, CALLER);                                                               \
    }

CHUNKED_SCHEDULES(NEXT_ENTRIES)
RUNTIME_SCHEDULES(NEXT_ENTRIES)
CHUNKED_SCHEDULES(CHUNKED_ENTRIES)
RUNTIME_SCHEDULES(RUNTIME_ENTRIES)
GENERAL_ENTRIES(GOMP_loop_start, GOMP_loop_ull_start, 0)
GENERAL_ENTRIES(GOMP_loop_ordered_start, GOMP_loop_ull_ordered_start, GOMP_ORDERED)
