#include "core/loop/loop.h"

#include "core/loop/ordered.h"
#include "core/loop/workshare.h"

enum {
    AUTO_CHUNKS_PER_THREAD = 16,
    // Stealing costs a few cache misses for a whole loop, and a shared counter one for each chunk.
    COUNTED_CHUNKS_PER_THREAD = 4,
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
    // clang calls a doacross loop nonmonotonic, though its `ordered` clause rules that out.
    bool in_order = schedule.monotonic || schedule.ordered || loop->doacross;
    if (loop->trip_count == 0) return LOOP_DONE;
    if (size == 1) return plan_static(member, loop->kind == WORK_SECTIONS);
    if (schedule.kind == SCHEDULE_STATIC) return plan_static(member, schedule.chunk);
    if (schedule.kind == SCHEDULE_AUTO) {
        if (in_order) return plan_static(member, 0);
        schedule.chunk = divide(loop->trip_count, size * AUTO_CHUNKS_PER_THREAD);
    }
    set_chunks(loop, max_u64(schedule.chunk, 1));
    bool guided = schedule.kind == SCHEDULE_GUIDED;
    if (!guided && !in_order && loop->chunk_count > size * COUNTED_CHUNKS_PER_THREAD &&
        steal_begin(member))
        return LOOP_STEALING;
    loop->share = workshare_next(member);
    loop->next_chunk = loop->next_claim = 0;
    return guided ? LOOP_GUIDED : LOOP_COUNTER;
}

void loop_begin(struct member *member, uint64_t trip_count, struct schedule schedule,
                enum work_kind kind, const void *caller) {
    struct loop *loop = &member->loop;
    // Tools have no name for Heddle's own automatic schedule, and on libomp they see this one.
    if (unlikely(hooks_exact) && schedule.kind == SCHEDULE_AUTO) schedule.kind = SCHEDULE_GUIDED;
    EMIT(EVENT_WORK_BEGIN, caller,
         &((struct work_size){
             .count = trip_count, .schedule = schedule.kind, .chunk = schedule.chunk}),
         kind);
    loop->active = true;
    loop->kind = kind;
    loop->trip_count = trip_count;
    loop->ordered = schedule.ordered && member_team_size(member) > 1;
    if (loop->ordered) ordered_begin_loop(member);
    loop->method = plan(member, schedule);
    loop->quick = loop->method == LOOP_STEALING && !hooks_exact;
    loop->is_static = loop->method == LOOP_STATIC;
    // Iterations that wait for each other must come singly, and tools expect the program's chunks.
    loop->paced = (loop->method == LOOP_COUNTER || loop->method == LOOP_GUIDED) &&
                  kind == WORK_LOOP && !loop->ordered && !loop->doacross && !hooks_exact;
    if (loop->paced) loop->pace = pace_recall(&member->paces, loop->site = caller);
    if (loop->ordered && loop->is_static) loop->share = workshare_next(member);
}

void loop_keep_iterations_apart(struct member *member) {
    member->loop.paced = false;
    set_chunks(&member->loop, 1);
}

// The iterations of `count` chunks from `index`, which may be past the end.
static struct chunk chunks_at(const struct loop *loop, uint64_t index, uint64_t count) {
    if (index >= loop->chunk_count) return (struct chunk){0};
    uint64_t end = index + min_u64(count, loop->chunk_count - index);
    return (struct chunk){index * loop->chunk_size,
                          end == loop->chunk_count ? loop->trip_count : end * loop->chunk_size};
}

static struct chunk next_static(struct member *member) {
    struct loop *loop = &member->loop;
    uint64_t index = loop->turn.ticket = loop->next_chunk;
    loop->next_chunk += member_team_size(member);
    if (loop->chunk_size || index >= loop->chunk_count) return chunks_at(loop, index, 1);
    return static_share(loop->trip_count, index, member_team_size(member));
}

// Any number of threads can read the counter at once, so a thread that expects the loop to be over
// reads it first. It expects its teammates to have taken about as much as they did before its last
// claim, or before its first claim in the last loop.
static struct chunk next_counted(struct member *member) {
    struct loop *loop = &member->loop;
    unsigned size = member_team_size(member);
    uint64_t left = loop->chunk_count - loop->next_chunk;
    uint64_t count = loop->paced ? pace_next(&loop->pace, left, size) : 1;
    bool is_first = !loop->next_chunk;
    bool is_over = (is_first ? loop->came_too_late : left <= loop->taken_by_others) &&
                   load_relaxed(&loop->share->next) >= loop->chunk_count;
    uint64_t index = is_over ? loop->chunk_count : add_relaxed(&loop->share->next, count);
    if (is_first) loop->came_too_late = index >= loop->chunk_count;
    loop->taken_by_others = is_first ? count * size : index - loop->next_chunk;
    if (index >= loop->chunk_count) loop->pace.claimed = 0;
    loop->turn.ticket = index;
    loop->next_chunk = index + count;
    return chunks_at(loop, index, count);
}

// Each claim gets a part of what the earlier ones have left, so its number alone decides its
// chunks. Threads therefore draw numbers, which never has to be tried twice, and work the chunks
// out. The part is libgomp's or libomp's.
static struct chunk next_guided(struct member *member) {
    struct loop *loop = &member->loop;
    unsigned size = member_team_size(member);
    uint64_t parts = (member->team->as_libgomp ? 1 : 2) * (uint64_t)size;
    uint64_t claims =
        loop->paced ? pace_next(&loop->pace, loop->chunk_count - loop->next_chunk, size) : 1;
    uint64_t claim = loop->turn.ticket = add_relaxed(&loop->share->next, claims);
    uint64_t first = loop->chunk_count;
    for (; loop->next_claim < claim + claims && loop->next_chunk < loop->chunk_count;
         loop->next_claim++) {
        if (loop->next_claim == claim) first = loop->next_chunk;
        loop->next_chunk += divide_up(loop->chunk_count - loop->next_chunk, parts);
    }
    if (first == loop->chunk_count) loop->pace.claimed = 0;
    return chunks_at(loop, first, loop->next_chunk - first);
}

static struct chunk take_chunk(struct member *member) {
    struct loop *loop = &member->loop;
    switch (loop->method) {
    case LOOP_STATIC: return next_static(member);
    case LOOP_COUNTER: return next_counted(member);
    case LOOP_GUIDED: return next_guided(member);
    case LOOP_STEALING: return chunks_at(loop, steal_next(member), 1);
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
    if (loop->ordered) ordered_begin_chunk(&loop->turn, chunk.end - chunk.begin);
    EMIT(EVENT_CHUNK, NULL, &((struct chunk){chunk.begin, chunk.end}), loop->kind);
    return chunk;
}

void loop_end(struct member *member, const void *caller) {
    struct loop *loop = &member->loop;
    if (!loop->active) return;
    if (unlikely(loop->method == LOOP_STEALING)) steal_abandon(member);
    if (loop->ordered) ordered_end_loop(member);
    if (loop->paced)
        pace_remember(&member->paces, loop->site, &loop->pace, member_team_size(member));
    loop->active = loop->ordered = loop->quick = false;
    loop->method = LOOP_DONE;
    EMIT(EVENT_WORK_END, caller, NULL, loop->kind);
}
