// Making and arranging teams. None of this is on the path of a repeated region.
#include "core/team.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "core/locality.h"
#include "core/loop/steal.h"
#include "core/loop/workshare.h"
#include "core/task/board.h"
#include "core/task/spawn.h"
#include "core/worker_pool.h"
#include "sync/shape.h"

// A team's arrays, for up to `capacity` members. Idle workers may still read outgrown ones.
struct team_tables {
    struct team_tables *older;
    unsigned capacity;
    struct seat **seats, **links;
    uint16_t *parents;
    struct dry_line dry[];
};

static struct lock recycling;
static struct team *recycled;

static bool grow_tables(struct team *team, unsigned capacity) {
    size_t lines = steal_dry_lines(capacity);
    struct team_tables *tables;
    size_t each = sizeof *tables->seats + sizeof *tables->links + sizeof *tables->parents;
    tables = try_allocate_lines(sizeof *tables + lines * sizeof *tables->dry + capacity * each);
    if (!tables) return false;
    tables->older = team->tables;
    tables->capacity = capacity;
    tables->seats = (struct seat **)(tables->dry + lines);
    tables->links = tables->seats + capacity;
    tables->parents = (uint16_t *)(tables->links + capacity);
    for (unsigned i = 0; i < load_relaxed(&team->member_count); i++)
        tables->seats[i] = tables->older->seats[i];
    team->tables = tables;
    team->loops.dry = tables->dry;
    team->loops.dry_capacity = capacity;
    store_release(&team->seats, tables->seats);
    return true;
}

// Adds members until there are `count`, or memory runs out.
static void add_members(struct team *team, unsigned count) {
    unsigned capacity = team->tables ? team->tables->capacity : 0;
    if (count > capacity && !grow_tables(team, max_u64(count, 2 * (uint64_t)capacity))) return;
    for (unsigned number = load_relaxed(&team->member_count); number < count; number++) {
        struct member *member = try_allocate_lines(sizeof *member);
        if (!member) return;
        team->tables->seats[number] = &member->seat;
        member->team = team;
        member->seat.number = number;
        member->locality.cpu = member->locality.first_cpu = -1;
        member->implicit.icvs = &team->icvs;
        store_relaxed(&member->implicit.runner, member);
        member->tasks.group = team_member(team, number - number % GROUP_SIZE)->tasks.groups;
        member->tasks.thief.random = number * 2654435761U;
        store_seq_cst(&team->member_count, number + 1);
    }
}

struct team *team_create(struct thread *primary) {
    lock_acquire(&recycling);
    struct team *team = recycled;
    if (team) recycled = team->next_spare;
    lock_release(&recycling);
    if (!team && !(team = try_allocate_lines(sizeof *team))) return NULL;
    add_members(team, 1);
    if (!load_relaxed(&team->member_count)) {
        team_recycle(team);
        return NULL;
    }
    team->arrangement.size = 0;
    team_restart(team); // As a team of one it has not kept its shared counters.
    store_release(&team_member(team, 0)->seat.waiter, &primary->waiter);
    return team;
}

void team_recycle(struct team *team) {
    lock_acquire(&recycling);
    team->next_spare = recycled;
    fence_compiler();
    recycled = team;
    lock_release(&recycling);
}

// A push or a pop takes effect with one store, so the list is whole whoever had the lock.
void teams_unlock_recycled(void) { store_relaxed(&recycling.word, 0); }

// Returns false, and leaves no placements, when the threads are not to be bound.
static bool seat_team(struct seating *seating, const struct arrangement *wanted, unsigned size) {
    free(seating->placements);
    *seating = (struct seating){0};
    if (wanted->policy == BIND_FALSE) return false;
    struct placement *placements =
        allocate_zeroed(size + 1, sizeof *placements + sizeof *seating->weights, "placement");
    if (!placement_assign(&wanted->primary, wanted->policy, size, placements)) {
        free(placements);
        return false;
    }
    *seating = (struct seating){.size = size, .placements = placements};
    if (!placement_is_hybrid()) return true;
    seating->weights = (uint32_t *)(placements + size);
    for (unsigned i = 0; i < size; i++)
        seating->weights[i + 1] = seating->weights[i] + placements[i].location.capacity;
    return true;
}

// NULL when the threads are not bound.
static const struct placement *place(struct team *team, const struct arrangement *wanted,
                                     unsigned size) {
    struct seating *seatings = team->seatings;
    if (wanted->policy != BIND_FALSE && seatings[0].size != size) {
        struct seating before = seatings[0];
        seatings[0] = seatings[1];
        seatings[1] = before;
        if (seatings[0].size != size) seat_team(&seatings[0], wanted, size);
    }
    return seatings[0].placements;
}

static bool is_placed_alike(const struct arrangement *last, const struct arrangement *wanted) {
    return last->size && last->policy == wanted->policy &&
           (wanted->policy == BIND_FALSE ||
            !memcmp(&last->primary, &wanted->primary, offsetof(struct placement, location)));
}

void team_link(struct team *team, const struct placement placements[]) {
    struct team_tables *tables = team->tables;
    unsigned count = load_relaxed(&team->member_count);
    shape_parents(settings.barrier_shape, count, placements, tables->parents);
    barrier_link(tables->seats, count, tables->parents, tables->links);
    locality_link_neighbours(team, placements);
}

static void publish_cursor(struct team *team) {
    const struct member *primary = team_member(team, 0);
    SET_IF_CHANGED(team->epoch, primary->seat.epoch);
    if (memcmp(&team->cursor, &primary->cursor, sizeof team->cursor) != 0)
        memcpy(&team->cursor, &primary->cursor, sizeof team->cursor);
}

// Each member finds that it has sat a region out.
void team_make_all_rejoin(struct team *team) {
    publish_cursor(team);
    store_relaxed(&team->region, load_relaxed(&team->region) + 1);
}

void team_arrange(struct thread *self, struct team *team, const struct arrangement *wanted) {
    bool relinks = !is_placed_alike(&team->arrangement, wanted);
    bool rejoins =
        wanted->stays || team->arrangement.stays || team->as_libgomp != wanted->as_libgomp;
    if (relinks)
        for (size_t i = 0; i < COUNT_OF(team->seatings); i++)
            seat_team(&team->seatings[i], &(struct arrangement){.policy = BIND_FALSE}, 0);

    unsigned size = wanted->size;
    if (size > 1 && !pool_reserve(team, size)) {
        unsigned count_before = load_relaxed(&team->member_count);
        add_members(team, size);
        unsigned count = load_relaxed(&team->member_count);
        size = pool_recruit(self, team, size, place(team, wanted, min_u64(size, count)));
        relinks |= count != count_before;
        rejoins = true;
    }
    if (relinks) {
        const struct placement *placements = place(team, wanted, load_relaxed(&team->member_count));
        locality_reset(team, placements);
    }
    place(team, wanted, size);
    SET_IF_CHANGED(team->placements, team->seatings[0].placements);
    SET_IF_CHANGED(team->loops.weights, team->seatings[0].weights);
    SET_IF_CHANGED(team->as_libgomp, wanted->as_libgomp);

    if (relinks || rejoins) team_make_all_rejoin(team);
    if (size > team->size) publish_cursor(team);
    team->arrangement = *wanted;
    team->size = team->arrangement.size = size;
}

COLD void team_restart(struct team *team) {
    store_relaxed(&team->cancellation.region, 0);
    store_relaxed(&team->cancellation.loop, 0);
    store_relaxed(&team->singles, 0);
    store_relaxed(&team->loops.last_theft, 0);
    store_relaxed(&team->loops.final_claimed, 0);
    store_relaxed(&team->locality.regroup_epoch, 0);
    store_relaxed(&team->locality.regrouped_epoch, 0);
    for (unsigned i = 0; i < EXCHANGE_SEATS; i++) store_relaxed(&team->exchange.epochs[i], 0);
    memset(team->loops.dry, 0, steal_dry_lines(team->loops.dry_capacity) * sizeof *team->loops.dry);
    workshares_clear(&team->loops.workshares);
    for (unsigned i = 0; i < load_relaxed(&team->member_count); i++) {
        struct member *member = team_member(team, i);
        store_relaxed(&member->seat.arrived, 0);
        store_relaxed(&member->seat.released, 0);
        store_relaxed(&member->reduction.offer, 0);
        store_relaxed(&member->range.chunks, 0);
        store_relaxed(&member->range.share_claimed, 0);
    }
    team_member(team, 0)->cursor = (struct cursor){0};
    team_member(team, 0)->seat.epoch = 0;
    team_make_all_rejoin(team);
}

void member_resize(struct member *member, unsigned size) {
    struct team *team = member->team;
    seat_resize(&member->seat, size, settings.barrier_shape == SHAPE_AUTO ? &team->exchange : NULL);
    member->alone = size == 1;
    member->plain = !member->alone && !hooks_exact && !settings.cancellation;
    member->placement = team->placements ? team->placements[member_number(member)] : UNPLACED;
    if (member->alone && team->arrangement.stays) member->placement = team->arrangement.primary;
    member_tasks_reset(member, team->as_libgomp);
}

void member_rejoin(struct member *member, unsigned size) {
    const struct team *team = member->team;
    memcpy(&member->cursor, &team->cursor, sizeof member->cursor);
    member->seat.epoch = team->epoch;
    member->loop = (struct loop){0};
    member_resize(member, size);
}

struct member *member_ancestor(struct member *member, unsigned level) {
    while (member->team->level > level) member = member->team->outer;
    return member;
}

void team_wake_all(struct team *team) {
    for (unsigned i = 0; i < team->size; i++) seat_wake(&team_member(team, i)->seat);
}
