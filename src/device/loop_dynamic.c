// Loops whose chunks are asked for one at a time: dynamic, guided, runtime and ordered.
//
// The team has two counters that only grow during a region: iterations claimed, and iterations that
// have had their ordered turn. Every thread meets the same loops in the same order, so each works
// out by itself the stretch of either counter that belongs to its present loop. A thread leaves a
// loop only when its stretch is all claimed, and a claim never passes the stretch's end. Hence no
// loop needs setting up, and a thread may run any number of `nowait` loops ahead of the others.
#include "loop.h"

#include <omp.h>

static SHARED uint64_t claimed, turns;

INLINED void loops_start(void) {
    claimed = 0;
    turns = 0;
}

static enum schedule runtime_schedule(int64_t *chunk) {
    omp_sched_t kind;
    int size;
    omp_get_schedule(&kind, &size);
    *chunk = size;
    switch (kind & ~omp_sched_monotonic) {
    case omp_sched_dynamic: return SCHEDULE_DYNAMIC;
    case omp_sched_guided: return SCHEDULE_GUIDED;
    case omp_sched_static: return size > 0 ? SCHEDULE_STATIC_CHUNKED : SCHEDULE_STATIC;
    default: return SCHEDULE_AUTO;
    }
}

static void plan_static(struct shared_loop *loop) {
    uint32_t own = thread_in_block();
    if (loop->kind == SCHEDULE_STATIC) {
        uint64_t each = loop->count / region_size(), extra = loop->count % region_size();
        loop->next_static = own * each + MIN(extra, own);
        loop->chunk = each + (own < extra);
    } else if (__builtin_mul_overflow(loop->chunk, own, &loop->next_static)) {
        loop->next_static = loop->count;
    }
}

static NOINLINE void start_loop(int32_t schedule, uint64_t first, uint64_t count, int64_t chunk) {
    struct seat *seat = own_seat();
    if (team_size() == 1) {
        seat->solo_pending = count != 0;
        seat->solo_first = first;
        seat->solo_last = first + count - 1;
        return;
    }
    struct shared_loop *loop = &seat->loop;
    // The stretches of the loop before, which ends where this one begins.
    if (loop->kind == SCHEDULE_DYNAMIC || loop->kind == SCHEDULE_GUIDED)
        loop->claim_base += loop->count;
    if (loop->ordered) loop->turn_base += loop->count;

    schedule &= ~SCHEDULE_MODIFIERS;
    loop->ordered = schedule >= SCHEDULE_STATIC_CHUNKED + SCHEDULE_ORDERED_OFFSET;
    if (loop->ordered) schedule -= SCHEDULE_ORDERED_OFFSET;
    if (schedule == SCHEDULE_RUNTIME) schedule = runtime_schedule(&chunk);
    // Neighbouring threads on neighbouring iterations is what a GPU's memory wants.
    if (schedule == SCHEDULE_AUTO) chunk = 1;
    loop->kind = (uint8_t)schedule;
    loop->first = first;
    loop->count = count;
    loop->chunk = MAX(chunk, 1);
    plan_static(loop);
}

// Each of these returns the size of the caller's next chunk, which starts at iteration `*start`.
static uint64_t next_static(struct shared_loop *loop, uint64_t *start) {
    if (loop->next_static >= loop->count) return 0;
    *start = loop->next_static;
    uint64_t left = loop->count - *start, round;
    if (loop->kind == SCHEDULE_STATIC || __builtin_mul_overflow(loop->chunk, region_size(), &round))
        round = left;
    loop->next_static += MIN(round, left);
    return MIN(loop->chunk, left);
}

// Claims order nothing but themselves, so they need no fence.
static uint64_t next_claimed(const struct shared_loop *loop, uint64_t *start) {
    uint64_t seen = load_relaxed(&claimed), size;
    do {
        *start = seen - loop->claim_base;
        if (*start >= loop->count) return 0;
        uint64_t left = loop->count - *start;
        size = loop->chunk;
        if (loop->kind == SCHEDULE_GUIDED) size = MAX(size, left / (2 * region_size()));
        size = MIN(size, left);
    } while (!cas_relaxed(&claimed, &seen, seen + size));
    return size;
}

struct chunk {
    uint64_t first, last;
    bool found, is_last;
};

static NOINLINE struct chunk next_chunk(void) {
    struct seat *seat = own_seat();
    if (team_size() == 1) {
        bool pending = seat->solo_pending;
        seat->solo_pending = false;
        return (struct chunk){seat->solo_first, seat->solo_last, pending, true};
    }
    struct shared_loop *loop = &seat->loop;
    bool claims = loop->kind == SCHEDULE_DYNAMIC || loop->kind == SCHEDULE_GUIDED;
    uint64_t start = 0, size = claims ? next_claimed(loop, &start) : next_static(loop, &start);
    loop->current = start;
    uint64_t first = loop->first + start;
    return (struct chunk){first, first + size - 1, size != 0, start + size == loop->count};
}

// Returns the caller's turn, once all earlier ones are over. Its own may be over too.
static uint64_t await_turn(const struct shared_loop *loop) {
    uint64_t turn = loop->turn_base + loop->current;
    while (load_relaxed(&turns) < turn) relax();
    // Acquire: the earlier ordered regions' writes are visible.
    fence_block();
    return turn;
}

static void pass_turn(uint64_t turn) {
    // Release: pairs with the fence in await_turn.
    fence_block();
    store_relaxed(&turns, turn + 1);
}

void __kmpc_ordered(location, int32_t) {
    if (team_size() > 1) await_turn(&own_seat()->loop);
}

void __kmpc_end_ordered(location, int32_t) {
    if (team_size() == 1) return;
    const struct shared_loop *loop = &own_seat()->loop;
    pass_turn(loop->turn_base + loop->current);
}

// An iteration that had no ordered region still passes the turn on.
static NOINLINE void finish_ordered_iteration(void) {
    if (team_size() == 1) return;
    struct shared_loop *loop = &own_seat()->loop;
    uint64_t turn = await_turn(loop);
    if (load_relaxed(&turns) == turn) pass_turn(turn);
    loop->current++;
}

#define DEFINE_DYNAMIC_LOOP(suffix, type, unsigned_type, signed_type)                              \
    void __kmpc_dispatch_init_##suffix(location, int32_t, int32_t schedule, type lower,            \
                                       type upper, signed_type, signed_type chunk) {               \
        uint64_t count = upper < lower ? 0 : (uint64_t)((unsigned_type)upper - lower) + 1;         \
        need_seats();                                                                              \
        start_loop(schedule, lower, count, chunk);                                                 \
    }                                                                                              \
                                                                                                   \
    int32_t __kmpc_dispatch_next_##suffix(location, int32_t, int32_t *is_last, type *lower,        \
                                          type *upper, signed_type *stride) {                      \
        struct chunk chunk = next_chunk();                                                         \
        if (!chunk.found) return false;                                                            \
        *is_last = chunk.is_last;                                                                  \
        *lower = (type)chunk.first;                                                                \
        *upper = (type)chunk.last;                                                                 \
        *stride = 1;                                                                               \
        return true;                                                                               \
    }                                                                                              \
                                                                                                   \
    void __kmpc_dispatch_fini_##suffix(location, int32_t) { finish_ordered_iteration(); }

LOOP_TYPES(DEFINE_DYNAMIC_LOOP)

void __kmpc_dispatch_deinit(location, int32_t) {}
