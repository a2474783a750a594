#include "core/loop/loop.h"

#include "core/loop/ordered.h"
#include "core/loop/workshare.h"

enum {
    AUTO_CHUNKS_PER_THREAD = 16,
    // A thread that runs dry looks at every teammate, which a short loop in a large team does not
    // repay.
    STEALING_CHUNKS_PER_THREAD = 4,
    SMALL_TEAM = 4,
};

void schedule_from_icvs(struct schedule *schedule, const struct icvs *icvs,
                        enum schedule_kind unset) {
    schedule->kind = icvs->schedule ? icvs->schedule : unset;
    schedule->chunk = icvs->schedule_chunk > 0 ? icvs->schedule_chunk : 0;
    schedule->monotonic |= icvs->schedule_monotonic;
}

static void set_chunks(struct loop *loop, uint64_t size) {
    loop->chunk_size = size;
    loop->chunk_count = divide_up(loop->trip_count, size);
}

// A chunk size of 0 stands for one share for each thread.
static enum loop_method plan_static(struct member *member, uint64_t chunk) {
    struct loop *loop = &member->loop;
    loop->chunk_size = 0;
    loop->chunk_count = member_team_size(member);
    if (chunk) set_chunks(loop, chunk);
    loop->next_chunk = member_number(member);
    return LOOP_STATIC;
}

static enum loop_method plan(struct member *member, struct schedule schedule) {
    struct loop *loop = &member->loop;
    uint64_t size = member_team_size(member);
    bool in_order = schedule.monotonic || schedule.ordered;
    if (loop->trip_count == 0) return LOOP_DONE;
    if (size == 1) return plan_static(member, loop->kind == WORK_SECTIONS);
    if (schedule.kind == SCHEDULE_STATIC) return plan_static(member, schedule.chunk);
    if (schedule.kind == SCHEDULE_AUTO) {
        if (in_order) return plan_static(member, 0);
        schedule.chunk = divide(loop->trip_count, size * AUTO_CHUNKS_PER_THREAD);
    }
    set_chunks(loop, max_u64(schedule.chunk, 1));
    if (schedule.kind != SCHEDULE_GUIDED && !in_order &&
        (size <= SMALL_TEAM || loop->chunk_count >= size * STEALING_CHUNKS_PER_THREAD) &&
        steal_begin(member))
        return LOOP_STEALING;
    return schedule.kind == SCHEDULE_GUIDED ? LOOP_GUIDED : LOOP_COUNTER;
}

void loop_begin(struct member *member, uint64_t trip_count, struct schedule schedule,
                enum work_kind kind, const void *caller) {
    struct loop *loop = &member->loop;
    EMIT(EVENT_WORK_BEGIN, caller, &(uint64_t){trip_count}, kind);
    loop->active = true;
    loop->kind = kind;
    loop->trip_count = trip_count;
    loop->ordered = schedule.ordered && member_team_size(member) > 1;
    loop->method = plan(member, schedule);
    loop->quick = loop->method == LOOP_STEALING && !hooks_on;
    if (loop->ordered) loop->turn = (struct turn){0};
    if (loop->ordered || loop->method == LOOP_COUNTER || loop->method == LOOP_GUIDED)
        loop->share = workshare_next(member);
}

static struct chunk chunk_at(const struct loop *loop, uint64_t index) {
    if (index >= loop->chunk_count) return (struct chunk){0};
    uint64_t begin = index * loop->chunk_size;
    return (struct chunk){begin, begin + min_u64(loop->chunk_size, loop->trip_count - begin)};
}

static struct chunk next_static(struct member *member) {
    struct loop *loop = &member->loop;
    uint64_t index = loop->next_chunk;
    loop->next_chunk += member_team_size(member);
    if (loop->chunk_size || index >= loop->chunk_count) return chunk_at(loop, index);
    return static_share(loop->trip_count, index, member_team_size(member));
}

// Here the shared word counts iterations, not chunks.
static struct chunk next_guided(struct member *member) {
    const struct loop *loop = &member->loop;
    uint64_t begin = load_relaxed(&loop->share->next);
    uint64_t length;
    do {
        uint64_t left = loop->trip_count - begin;
        length = divide_up(left, 2 * (uint64_t)member_team_size(member));
        length = min_u64(max_u64(length, loop->chunk_size), left);
    } while (length && !cas_relaxed(&loop->share->next, &begin, begin + length));
    return (struct chunk){begin, begin + length};
}

static struct chunk take_chunk(struct member *member) {
    struct loop *loop = &member->loop;
    switch (loop->method) {
    case LOOP_STATIC: return next_static(member);
    case LOOP_COUNTER: return chunk_at(loop, add_relaxed(&loop->share->next, 1));
    case LOOP_GUIDED: return next_guided(member);
    case LOOP_STEALING: return chunk_at(loop, steal_next(member));
    default: return (struct chunk){0};
    }
}

struct chunk loop_next_slowly(struct member *member) {
    struct loop *loop = &member->loop;
    if (loop->ordered) ordered_finish_chunk(member);
    chaos_point();
    struct chunk chunk = take_chunk(member);
    bool empty = chunk.begin == chunk.end;
    if (empty || chunk.end == loop->trip_count) {
        loop->method = LOOP_DONE;
        loop->quick = false;
    }
    if (empty) return chunk;
    if (loop->ordered) ordered_begin_chunk(loop, chunk.begin, chunk.end);
    EMIT(EVENT_CHUNK, NULL, &((struct chunk){chunk.begin, chunk.end}), loop->kind);
    return chunk;
}

void loop_end(struct member *member, const void *caller) {
    struct loop *loop = &member->loop;
    if (!loop->active) return;
    if (unlikely(loop->method == LOOP_STEALING)) steal_abandon(member);
    if (loop->ordered) ordered_finish_chunk(member);
    loop->active = loop->ordered = loop->quick = false;
    loop->method = LOOP_DONE;
    EMIT(EVENT_WORK_END, caller, NULL, loop->kind);
}
