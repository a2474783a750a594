#include "core/locality.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "os/clock.h"
#include "os/threads.h"

enum {
    // Reading the topology of a large machine takes tens of milliseconds, which a short program
    // would not win back.
    AGE_BEFORE_ASKING = SECOND,
    // Regrouping takes some time for each member, so it is done at most once in this time for each.
    INTERVAL_PER_MEMBER = 50 * MICROSECOND,
    MEMBERS_PER_MOVE = 8,
};

// Members with equal keys are in one ring.
struct resident {
    int64_t key;
    unsigned number;
};

// A thread whose place is wider than a core is alone in that ring.
static struct resident resident_of(const struct location *at, enum ring ring, unsigned number) {
    if (ring == RING_CORE)
        return (struct resident){at->core < 0 ? -1 - (int64_t)number : at->core, number};
    return (struct resident){
        at->numa * ((int64_t)1 << 32) + (ring == RING_CACHE ? at->cache : at->package), number};
}

static int compare_residents(const void *left, const void *right) {
    const struct resident *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (int)a->number - (int)b->number;
}

static void link_ring(struct team *team, const struct placement placements[], enum ring ring,
                      unsigned count) {
    struct resident *residents = allocate_zeroed(count, sizeof *residents, "placement");
    for (unsigned i = 0; i < count; i++)
        residents[i] = resident_of(&placements[i].location, ring, i);
    qsort(residents, count, sizeof *residents, compare_residents);
    bool is_whole_team = residents[0].key == residents[count - 1].key;
    for (unsigned i = 0, first = 0; i < count && !is_whole_team; i++) {
        bool is_last = i + 1 == count || residents[i].key != residents[i + 1].key;
        store_release(&team_member(team, residents[i].number)->locality.neighbours[ring],
                      team_member(team, residents[is_last ? first : i + 1].number));
        if (is_last) first = i + 1;
    }
    free(residents);
}

void locality_link_neighbours(struct team *team, const struct placement placements[]) {
    unsigned count = load_relaxed(&team->member_count);
    for (enum ring ring = RING_CORE; ring < RINGS; ring++) {
        for (unsigned i = 0; i < count; i++)
            store_relaxed(&team_member(team, i)->locality.neighbours[ring], NULL);
        if (placements && count > 2) link_ring(team, placements, ring, count);
    }
}

// Returns whether that is another cache or node than before.
static bool locate(struct member *member, int cpu) {
    struct location before = member->locality.location;
    member->locality.cpu = cpu;
    member->locality.location = placement_locate(cpu);
    return member->locality.location.cache != before.cache ||
           member->locality.location.numa != before.numa;
}

void locality_note(struct member *member) {
    int cpu = os_current_cpu();
    if (cpu != member->locality.cpu && locate(member, cpu))
        add_relaxed(&member->team->locality.moves, 1);
}

// For a member that has yet to note its CPU.
static int first_cpu(const struct member *member) {
    if (member_number(member) == 0) return os_current_cpu();
    return member->locality.first_cpu;
}

static void regroup(struct team *team) {
    unsigned count = load_relaxed(&team->member_count);
    struct placement *placements = allocate_zeroed(count, sizeof *placements, "placement");
    for (unsigned i = 0; i < count; i++) {
        struct member *member = team_member(team, i);
        if (member->locality.cpu < 0) locate(member, first_cpu(member));
        member->locality.follows = true;
        placements[i].location = member->locality.location;
    }
    team_link(team, placements);
    free(placements);
    store_relaxed(&team->locality.moves, 0);
    team->locality.since_ns = clock_ns();
}

static bool may_follow(const struct team *team) {
    return load_relaxed(&team->member_count) > EXCHANGE_SEATS &&
           (settings.barrier_shape == SHAPE_AUTO || settings.barrier_shape == SHAPE_HIERARCHICAL) &&
           default_team_size() > EXCHANGE_SEATS;
}

void locality_reset(struct team *team, const struct placement placements[]) {
    struct team_locality *locality = &team->locality;
    bool is_free = !placements && may_follow(team);
    locality->has_asked = !is_free || placement_knows_machine();
    locality->follows = is_free && locality->has_asked && placement_has_domains();
    if (locality->follows) {
        regroup(team);
        return;
    }
    for (unsigned i = 0; i < load_relaxed(&team->member_count); i++)
        team_member(team, i)->locality.follows = false;
    team_link(team, placements);
    if (is_free) locality->since_ns = clock_ns();
}

static bool is_time_to_regroup(struct team *team) {
    struct team_locality *locality = &team->locality;
    if (!locality->has_asked) {
        if (clock_ns() - locality->since_ns < AGE_BEFORE_ASKING) return false;
        locality->has_asked = true;
        return locality->follows = placement_has_domains();
    }
    return locality->follows && load_relaxed(&locality->moves) > team->size / MEMBERS_PER_MOVE &&
           clock_ns() - locality->since_ns > (int64_t)INTERVAL_PER_MEMBER * team->size;
}

void locality_review(struct team *team) {
    if (!is_time_to_regroup(team)) return;
    regroup(team);
    team_make_all_rejoin(team);
}

void locality_before_barrier(struct member *member) {
    struct team *team = member->team;
    if (member->locality.follows) locality_note(member);
    if (member_number(member) == 0 && is_time_to_regroup(team))
        store_relaxed(&team->locality.regroup_epoch, seat_next_epoch(&member->seat));
}

// The tree changes once every member has left the barrier, and before any goes on.
void locality_after_barrier(struct member *member) {
    struct team *team = member->team;
    struct team_locality *locality = &team->locality;
    struct seat *seat = &member->seat;
    if (load_relaxed(&locality->regroup_epoch) != seat->epoch) return;
    struct waiting wait = wait_begin(&member_thread(member)->waiter);
    if (member_number(member)) {
        if (add_seq_cst(&locality->gathered, 1) == seat->size - 2)
            seat_wake(&team_member(team, 0)->seat);
        while (!epoch_reached(&locality->regrouped_epoch, seat->epoch)) wait_pause(&wait);
    } else {
        while (load_acquire(&locality->gathered) < seat->size - 1) wait_pause(&wait);
        store_relaxed(&locality->gathered, 0);
        regroup(team);
        store_seq_cst(&locality->regrouped_epoch, seat->epoch);
        team_wake_all(team);
    }
    wait_end(&wait);
    seat_resize(seat, seat->size, NULL);
}
