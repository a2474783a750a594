// Making, arranging and destroying teams. None of this is on the path of a repeated region.
#include "core/team.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "core/loop/workshare.h"
#include "core/task/spawn.h"
#include "core/worker.h"
#include "os/clock.h"
#include "sync/shape.h"

// A team's arrays, for up to `capacity` members. Idle workers may still read outgrown ones.
struct team_tables {
    struct team_tables *older;
    unsigned capacity;
    struct seat **seats, **links;
    struct placement *placements;
    uint32_t *weights;
    uint16_t *parents;
};

struct led_team {
    struct team team;
    struct member primary;
};

static bool grow_tables(struct team *team, unsigned capacity) {
    struct team_tables *tables;
    size_t each = sizeof *tables->seats + sizeof *tables->links + sizeof *tables->placements +
                  sizeof *tables->weights + sizeof *tables->parents;
    tables = try_allocate_lines(sizeof *tables + (capacity + 1) * each);
    if (!tables) return false;
    tables->older = team->tables;
    tables->capacity = capacity;
    tables->seats = (struct seat **)(tables + 1);
    tables->links = tables->seats + capacity;
    tables->placements = (struct placement *)(tables->links + capacity);
    tables->weights = (uint32_t *)(tables->placements + capacity);
    tables->parents = (uint16_t *)(tables->weights + capacity + 1);
    for (unsigned i = 0; i < team->member_count; i++) tables->seats[i] = team->seats[i];
    team->tables = tables;
    team->seats = tables->seats;
    return true;
}

void member_init(struct member *member, struct team *team, struct thread *thread, unsigned number) {
    memset(member, 0, sizeof *member);
    member->team = team;
    member->thread = thread;
    member->placement = UNPLACED;
    member->seat.number = number;
    member->seat.waiter.sleepers = &team->sleepers;
    member->seat.waiter.patience = &thread->patience;
    member->implicit.icvs = &team->icvs;
    store_relaxed(&member->implicit.runner, member);
}

struct team *team_create(struct thread *primary) {
    struct led_team *led = try_allocate_lines(sizeof *led);
    if (!led) return NULL;
    struct team *team = &led->team;
    if (!grow_tables(team, 1)) {
        free(led);
        return NULL;
    }
    member_init(&led->primary, team, primary, 0);
    team->seats[team->member_count++] = &led->primary.seat;
    return team;
}

static void team_free(struct team *team) {
    // A thread outside the team may not have left inbox_post yet.
    lock_acquire(&team->inbox.lock);
    workshares_clear(&team->workshares);
    for (unsigned i = 0; i < team->member_count; i++) {
        struct member *member = team_member(team, i);
        deque_destroy(&member->deque);
        free(member->victims.order);
        if (i) worker_free(member);
    }
    for (struct team_tables *tables = team->tables, *older; tables; tables = older) {
        older = tables->older;
        free(tables);
    }
    free(team);
}

void teams_destroy(struct team *list) {
    for (struct team *team = list, *next; team; team = next) {
        next = team->next_spare;
        workers_stop(team);
        team_free(team);
    }
}

static struct placement *place(struct team *team, const struct arrangement *wanted, unsigned size) {
    struct placement *placements = team->tables->placements;
    bool bound = wanted->policy != BIND_FALSE &&
                 placement_assign(&wanted->primary, wanted->policy, size, placements);
    return bound ? placements : NULL;
}

// Returns the size that the team can have.
static unsigned recruit(struct team *team, const struct arrangement *wanted) {
    unsigned size = wanted->size;
    if (size <= team->member_count) return size;
    if (team->retry_ns && clock_ns() < team->retry_ns) return team->member_count;
    if (size <= team->tables->capacity ||
        grow_tables(team, max_u64(size, 2 * (uint64_t)team->tables->capacity)))
        workers_start(team, size, place(team, wanted, size));
    team->retry_ns = team->member_count < size ? clock_ns() + SECOND : 0;
    return team->member_count;
}

static uint32_t *weigh(struct team *team) {
    if (!team->placements || !placement_is_hybrid()) return NULL;
    uint32_t *weights = team->tables->weights;
    for (unsigned i = 0; i < team->size; i++)
        weights[i + 1] = weights[i] + team->placements[i].location.capacity;
    return weights;
}

static void build_tree(struct team *team) {
    bool exchanges = settings.barrier_shape == SHAPE_AUTO && team->size <= EXCHANGE_SEATS;
    shape_parents(settings.barrier_shape, team->size, team->placements, team->tables->parents);
    barrier_arrange(team->seats, team->size, team->tables->parents, team->tables->links,
                    exchanges ? &team->exchange : NULL);
}

static void reset_member(struct team *team, unsigned number) {
    struct member *member = team_member(team, number);
    member->rearranged = true;
    member->alone = team->size == 1;
    member->placement = team->placements ? team->placements[number] : UNPLACED;
    member->cursor = (struct cursor){0};
    member->loop = (struct loop){0};
    store_relaxed(&member->range.chunks, 0);
    store_relaxed(&member->range.share_claimed, 0);
    store_relaxed(&member->range.final_claimed, 0);
}

// Members that sat a region out, or were cancelled, have fallen out of step: all start from zero.
COLD void team_arrange(struct team *team, const struct arrangement *wanted) {
    team->size = recruit(team, wanted);
    team->arrangement = *wanted;
    team->arrangement.size = team->size;
    team->placements = place(team, wanted, team->size);
    team->weights = weigh(team);
    build_tree(team);
    store_relaxed(&team->singles, 0);
    for (unsigned i = 0; i < EXCHANGE_SEATS; i++) store_relaxed(&team->dry[i], 0);
    workshares_clear(&team->workshares);
    for (unsigned i = 0; i < team->size; i++) reset_member(team, i);
}

COLD void member_rearrange(struct member *member) {
    struct team *team = member->team;
    member->rearranged = false;
    member->plain = !member->alone && !hooks_exact && !settings.cancellation;
    if (!member->alone) task_set_floors(member, true);

    struct victims *victims = &member->victims;
    free(victims->order);
    *victims = (struct victims){.seats = team->seats, .count = team->size - 1};
    if (team->placements && team->size > 2)
        victims->order = malloc(victims->count * sizeof *victims->order);
    if (victims->order)
        placement_neighbours(team->placements, team->size, member_number(member), victims->order);
    victims->region = load_relaxed(&team->region) - 1;
    thread_move(member->thread, member->placement.place);
}

struct member *member_ancestor(struct member *member, unsigned level) {
    while (member->team->level > level) member = member->team->outer;
    return member;
}

void team_wake_all(struct team *team) {
    for (unsigned i = 0; i < team->size; i++) waiter_wake(&team->seats[i]->waiter);
}
