// Microsoft's loops and sections. A loop includes both its bounds, and its step is positive in
// either direction. The compiler skips an empty loop, so the distance between the bounds may wrap.
#include "core/loop/loop.h"

#include "abi/vcomp/entry.h"

struct space {
    uint64_t first, last, step; // The step is negated for a loop that counts down.
    uint64_t trip_count;
};

// `largest` is the greatest value of the loop variable's width.
static struct space space_of(int64_t first, int64_t last, int64_t step, bool up, uint64_t largest) {
    uint64_t distance = (up ? (uint64_t)last - first : (uint64_t)first - last) & largest;
    uint64_t trip_count = step > 0 ? (divide(distance, step) + 1) & largest : 0;
    return (struct space){first, last, up ? (uint64_t)step : -(uint64_t)step, trip_count};
}

static uint64_t value_at(const struct space *space, uint64_t iteration) {
    return space->first + iteration * space->step;
}

static COLD void announce(uint64_t trip_count, struct chunk chunk, const void *caller) {
    struct work_size size = {.count = trip_count, .schedule = SCHEDULE_STATIC};
    hooks_emit(EVENT_WORK_BEGIN, caller, &size, WORK_LOOP);
    if (chunk.begin < chunk.end) hooks_emit(EVENT_CHUNK, caller, &chunk, WORK_LOOP);
}

// One thread's part of a static loop. The program runs `count` chunks: the first is from `begin` to
// `end`, and each lies `stride` after the one before. A chunk that begins at `last_begin` is the
// loop's last, and the program then ends it at the loop's own bound. For chunks of one
// iteration it asks for only one of the two bounds, so such chunks are never joined.
struct part {
    uint64_t count, begin, end, stride, last_begin;
};

// A thread without iterations gets bounds that are the wrong way round.
static ALWAYS_INLINE struct part share_evenly(struct space space, bool up, const void *caller) {
    const struct member *member = thread_current()->member;
    unsigned size = member_team_size(member);
    struct chunk chunk = static_share(space.trip_count, member_number(member), size);
    if (unlikely(hooks_on)) announce(space.trip_count, chunk, caller);
    if (size == 1) return (struct part){1, space.first, space.last, 0, space.first};
    if (chunk.begin == chunk.end) return (struct part){.begin = up, .end = !up};
    return (struct part){1, value_at(&space, chunk.begin), value_at(&space, chunk.end - 1), 0, 0};
}

static ALWAYS_INLINE struct part share_in_turn(struct space space, int64_t chunk_size,
                                               const void *caller) {
    const struct member *member = thread_current()->member;
    unsigned size = member_team_size(member), number = member_number(member);
    if (size == 1 && chunk_size != 1) return share_evenly(space, true, caller);
    uint64_t length = min_u64(chunk_size > 0 ? chunk_size : 1, max_u64(space.trip_count, 1));
    uint64_t chunks = divide_up(space.trip_count, length), begin = number * length;
    struct chunk first = {begin, number < chunks ? min_u64(begin + length, space.trip_count) : 0};
    if (unlikely(hooks_on)) announce(space.trip_count, first, caller);
    return (struct part){number < chunks ? divide_up(chunks - number, size) : 0,
                         value_at(&space, begin), value_at(&space, begin + length - 1),
                         size * length * space.step, value_at(&space, (chunks - 1) * length)};
}

VCOMP_ENTRY(void, _vcomp_for_static_end, void) { EMIT(EVENT_WORK_END, CALLER, NULL, WORK_LOOP); }

// The flags of a loop that asks for each chunk.
enum {
    VCOMP_STATIC = 1,
    VCOMP_DYNAMIC = 2,
    VCOMP_RUNTIME = 4, // Any other kind is guided.
    VCOMP_KIND_MASK = 0xf,
    VCOMP_ORDERED = 0x10,
    VCOMP_HAS_CHUNK = 0x20,
    VCOMP_UP = 0x40,
};

// OpenMP 2.0 hands each thread its chunks in rising order.
static NOINLINE void begin(unsigned flags, struct space space, int64_t chunk, const void *caller) {
    struct thread *self = thread_current();
    unsigned kind = flags & VCOMP_KIND_MASK;
    struct schedule schedule = {kind == VCOMP_STATIC    ? SCHEDULE_STATIC
                                : kind == VCOMP_DYNAMIC ? SCHEDULE_DYNAMIC
                                                        : SCHEDULE_GUIDED,
                                true, flags & VCOMP_ORDERED, chunk > 0 ? chunk : 1};
    if (kind == VCOMP_STATIC && !(flags & VCOMP_HAS_CHUNK)) schedule.chunk = 0;
    if (kind == VCOMP_RUNTIME) schedule_from_icvs(&schedule, self->task->icvs, SCHEDULE_STATIC);
    struct loop *loop = &self->member->loop;
    loop->first = space.first;
    loop->step = space.step;
    // The last chunk ends at the bound itself, unless the loop is split into equal parts.
    bool in_parts = schedule.kind == SCHEDULE_STATIC && !schedule.chunk;
    loop->bound = in_parts ? value_at(&space, space.trip_count - 1) : space.last;
    loop_begin(self->member, space.trip_count, schedule, WORK_LOOP, caller);
    // For such chunks the compiler runs one iteration after each request, and ignores the end.
    if (schedule.chunk == 1 && (kind == VCOMP_STATIC || kind == VCOMP_DYNAMIC))
        loop_keep_iterations_apart(self->member);
}

// No call marks the end of such a loop, so the request that gets nothing ends it.
static NOINLINE struct chunk next_or_end(struct member *member, const void *caller) {
    struct chunk chunk = loop_next_slowly(member);
    if (chunk.begin == chunk.end) loop_end(member, caller);
    return chunk;
}

#define LOOP_ENTRIES(suffix, type, largest)                                                        \
    typedef type bound##suffix;                                                                    \
    VCOMP_ENTRY(void, _vcomp_for_static_simple_init##suffix, type first, type last, type step,     \
                int up, bound##suffix *begin, bound##suffix *end) {                                \
        struct part part = share_evenly(space_of(first, last, step, up, largest), up, CALLER);     \
        *begin = (type)part.begin;                                                                 \
        *end = (type)part.end;                                                                     \
    }                                                                                              \
    VCOMP_ENTRY(void, _vcomp_for_static_init##suffix, type first, type last, type step,            \
                type chunk, bound##suffix *count, bound##suffix *begin, bound##suffix *end,        \
                bound##suffix *stride, bound##suffix *last_begin) {                                \
        struct part part =                                                                         \
            share_in_turn(space_of(first, last, step, first <= last, largest), chunk, CALLER);     \
        *count = (type)part.count;                                                                 \
        if (begin) *begin = (type)part.begin;                                                      \
        if (end) *end = (type)part.end;                                                            \
        *stride = (type)part.stride;                                                               \
        if (last_begin) *last_begin = (type)part.last_begin;                                       \
    }                                                                                              \
    VCOMP_ENTRY(void, _vcomp_for_dynamic_init##suffix, unsigned flags, type first, type last,      \
                type step, type chunk) {                                                           \
        begin(flags, space_of(first, last, step, (flags & VCOMP_UP), largest), chunk, CALLER);     \
    }                                                                                              \
    VCOMP_ENTRY(int, _vcomp_for_dynamic_next##suffix, bound##suffix *begin, bound##suffix *end) {  \
        struct member *member = thread_peek()->member;                                             \
        const struct loop *loop = &member->loop;                                                   \
        struct chunk chunk;                                                                        \
        if (!loop_next_quickly(member, &chunk)) chunk = next_or_end(member, CALLER);               \
        if (chunk.begin == chunk.end) return false;                                                \
        *begin = (type)(loop->first + chunk.begin * loop->step);                                   \
        *end = (type)(chunk.end == loop->trip_count ? loop->bound                                  \
                                                    : loop->first + (chunk.end - 1) * loop->step); \
        return true;                                                                               \
    }

LOOP_ENTRIES(, int32_t, UINT32_MAX)
LOOP_ENTRIES(_i8, int64_t, UINT64_MAX)

VCOMP_ENTRY(void, _vcomp_sections_init, unsigned count) {
    struct schedule in_turn = {.kind = SCHEDULE_DYNAMIC, .monotonic = true};
    loop_begin(thread_current()->member, count, in_turn, WORK_SECTIONS, CALLER);
}

// Sections are numbered from 0, and -1 says that none is left.
VCOMP_ENTRY(int, _vcomp_sections_next, void) {
    struct chunk chunk = next_or_end(thread_current()->member, CALLER);
    return chunk.begin == chunk.end ? -1 : (int)chunk.begin;
}
