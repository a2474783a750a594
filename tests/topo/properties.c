// The specification's rules for thread affinity, on seeded random machines and nested teams.
#include <stdlib.h>

#include "machines.h"
#include "sync/shape.h"
#include "topo/assign.h"

enum { MAX_SIZE = 256 };

struct team {
    const struct place_list *list;
    unsigned first, count; // The parent's partition.
    int parent_place;
    unsigned size;
    struct placement threads[MAX_SIZE];
};

static unsigned steps_from_parent(const struct team *team, unsigned place) {
    return (place + team->count - team->parent_place) % team->count;
}

static void check_floor_or_ceiling(unsigned part, unsigned whole, unsigned parts) {
    CHECK(part == whole / parts || part == (whole + parts - 1) / parts);
}

// Each place in turn from the parent's gets consecutive threads, floor(T/P) or ceil(T/P) of them.
static void check_consecutive_blocks(const struct team *team) {
    unsigned thread = 0;
    for (unsigned step = 0; step < team->count; step++) {
        unsigned start = thread;
        while (thread < team->size && steps_from_parent(team, team->threads[thread].place) == step)
            thread++;
        check_floor_or_ceiling(thread - start, team->size, team->count);
    }
    CHECK_EQ(thread, team->size);
}

static void check_partition_is_the_parents(const struct team *team) {
    for (unsigned i = 0; i < team->size; i++) {
        CHECK_EQ(team->threads[i].partition_first, team->first);
        CHECK_EQ(team->threads[i].partition_size, team->count);
    }
}

static void check_primary(const struct team *team) {
    check_partition_is_the_parents(team);
    for (unsigned i = 0; i < team->size; i++) CHECK_EQ(team->threads[i].place, team->parent_place);
}

static void check_close(const struct team *team) {
    check_partition_is_the_parents(team);
    if (team->size > team->count) return check_consecutive_blocks(team);
    for (unsigned i = 0; i < team->size; i++)
        CHECK_EQ(steps_from_parent(team, team->threads[i].place), i);
}

static void check_spread(const struct team *team) {
    const struct placement *threads = team->threads;
    if (team->size > team->count) {
        for (unsigned i = 0; i < team->size; i++) CHECK_EQ(threads[i].partition_size, 1);
        return check_consecutive_blocks(team);
    }
    unsigned covered = 0;
    for (unsigned i = 0; i < team->size; i++) {
        check_floor_or_ceiling(threads[i].partition_size, team->count, team->size);
        covered += threads[i].partition_size;
        if (i == 0) continue;
        unsigned previous_end = threads[i - 1].partition_first + threads[i - 1].partition_size;
        CHECK_EQ(threads[i].place, threads[i].partition_first);
        CHECK_EQ(steps_from_parent(team, threads[i].place), steps_from_parent(team, previous_end));
    }
    CHECK_EQ(covered, team->count);
}

// The runtime's own policy never doubles up while a place is free.
static void check_true(const struct team *team) {
    for (unsigned i = 0; i < team->size && team->size <= team->count; i++)
        for (unsigned j = 0; j < i; j++) CHECK(team->threads[i].place != team->threads[j].place);
}

static void check_any_policy(const struct team *team) {
    CHECK_EQ(team->threads[0].place, team->parent_place);
    for (const struct placement *at = team->threads; at < team->threads + team->size; at++) {
        unsigned end = at->partition_first + at->partition_size;
        CHECK(at->partition_first >= team->first && end <= team->first + team->count);
        CHECK((unsigned)at->place >= at->partition_first && (unsigned)at->place < end);
        CHECK_EQ(at->location.core, team->list->places[at->place].location.core);
        CHECK(at->location.capacity > 0 && at->location.capacity <= FULL_CAPACITY);
    }
}

static void check_trees(unsigned size, const struct placement threads[]) {
    for (enum barrier_shape shape = SHAPE_AUTO; shape <= SHAPE_HIERARCHICAL; shape++) {
        uint16_t parent[MAX_SIZE];
        for (unsigned i = 0; i < size; i++) parent[i] = UINT16_MAX;
        shape_parents(shape, size, threads, parent);
        for (unsigned i = 1; i < size; i++) CHECK(parent[i] < i);
    }
}

static void check_nest(const struct place_list *list, unsigned *seed) {
    static void (*const rules[])(const struct team *) = {[BIND_TRUE] = check_true,
                                                         [BIND_PRIMARY] = check_primary,
                                                         [BIND_CLOSE] = check_close,
                                                         [BIND_SPREAD] = check_spread};
    struct placement primary = UNPLACED;
    struct team team = {.list = list, .count = list->count};
    for (unsigned level = 0; level < 4; level++) {
        enum bind_policy policy = random_between(seed, BIND_TRUE, BIND_SPREAD);
        team.size = random_between(seed, 1, rand_r(seed) % 2 ? 4 : 2 * team.count + 2);
        assign_places(list, &primary, policy, team.size, team.threads);
        check_any_policy(&team);
        rules[policy](&team);
        check_trees(team.size, team.threads);

        unsigned thread = random_between(seed, 0, team.size - 1);
        primary = team.threads[thread];
        team.first = primary.partition_first;
        team.count = primary.partition_size;
        team.parent_place = primary.place;
    }
}

TEST(nested_teams_follow_the_specification_on_random_machines) {
    static const char *const names[] = {"threads",      "cores",   "ll_caches",
                                        "numa_domains", "sockets", "{0:3}:40:2"};
    for (unsigned round = 0, seed = 1; round < 120; round++) {
        struct layout layout = LAYOUT(from_xml(random_topology(&seed)), .bind_given = true,
                                      .places = names[round % COUNT_OF(names)]);
        for (unsigned nest = 0; nest < 40; nest++) check_nest(&layout.list, &seed);
        layout_free(&layout);
    }
}

TEST(every_shape_is_a_tree_for_an_unbound_team) {
    for (unsigned size = 1; size <= MAX_SIZE; size++) check_trees(size, NULL);
}

TEST(a_team_far_larger_than_the_machine_has_a_flat_tree) {
    static uint16_t parent[MAX_THREADS];
    unsigned size = 16 * placement_num_cpus();
    shape_parents(SHAPE_AUTO, size, NULL, parent);
    for (unsigned i = 1; i < size; i++) CHECK_EQ(parent[i], 0);
}

TEST(a_hierarchical_tree_leaves_each_cache_and_package_once) {
    enum { PACKAGES = 2, CACHES = 8, SIZE = 128 };
    struct layout layout =
        LAYOUT(synthetic("package:2 l3:4 core:8 pu:2"), .kmp_affinity = "scatter");
    struct placement team[SIZE];
    uint16_t parent[SIZE];
    assign_places(&layout.list, &UNPLACED, BIND_TRUE, SIZE, team);
    shape_parents(SHAPE_HIERARCHICAL, SIZE, team, parent);
    unsigned across_caches = 0, across_packages = 0;
    for (unsigned i = 1; i < SIZE; i++) {
        across_caches += team[i].location.cache != team[parent[i]].location.cache;
        across_packages += team[i].location.package != team[parent[i]].location.package;
    }
    CHECK_EQ(across_caches, CACHES - 1);
    CHECK_EQ(across_packages, PACKAGES - 1);
    layout_free(&layout);
}
