// The place lists that the settings give, and where their messages point.
#include <stdio.h>
#include <string.h>

#include "machines.h"
#include "topo/assign.h"
#include "topo/parse.h"

static struct machine node(void) { return synthetic("package:2 numa:1 l3:2 core:2 pu:2"); }
static struct machine small(void) { return synthetic("package:2 core:2 pu:2"); }

#define PLACES(machine, ...) places_of(LAYOUT(machine, __VA_ARGS__))
#define TEAM(machine, size, ...) team_on(LAYOUT(machine, __VA_ARGS__), BIND_TRUE, size)

TEST(abstract_names_give_one_place_for_each_object) {
    CHECK_TEXT(PLACES(small(), .places = "threads"), "0 1 2 3 4 5 6 7");
    CHECK_TEXT(PLACES(small(), .places = "cores"), "0-1 2-3 4-5 6-7");
    CHECK_TEXT(PLACES(node(), .places = "ll_caches"), "0-3 4-7 8-11 12-15");
    CHECK_TEXT(PLACES(node(), .places = "numa_domains"), "0-7 8-15");
    CHECK_TEXT(PLACES(node(), .places = " Sockets\r"), "0-7 8-15");
    CHECK_TEXT(PLACES(node(), .places = "CORES ( 3 )"), "0-1 2-3 4-5");
    CHECK_TEXT(PLACES(node(), .places = "sockets(99)"), "0-7 8-15");
}

TEST(explicit_lists_have_intervals_strides_and_exclusions) {
    CHECK_TEXT(PLACES(node(), .places = "{0,1},{4:3}"), "0-1 4-6");
    CHECK_TEXT(PLACES(node(), .places = "{0:2}:3:4"), "0-1 4-5 8-9");
    CHECK_TEXT(PLACES(node(), .places = "{0:3:2}:2"), "0,2,4 1,3,5");
    CHECK_TEXT(PLACES(node(), .places = "{15:2:-1}:2:-8"), "14-15 6-7");
    CHECK_TEXT(PLACES(node(), .places = "{3}:2:0"), "3 3");
    CHECK_TEXT(PLACES(node(), .places = "2, 8 : 3"), "2 8 9 10");
    CHECK_TEXT(PLACES(node(), .places = "{!1,0:4,!2}"), "0,3");
    CHECK_TEXT(PLACES(node(), .places = "{0:2}:3:2,!{2,3}"), "0-1 4-5");
}

TEST(cpus_that_the_machine_lacks_are_dropped) {
    CHECK_TEXT(PLACES(small(), .places = "{6:4},{20},{1}"), "6-7 1");
    CHECK_TEXT(PLACES(small(), .places = "{20}"), "");
    CHECK_TEXT(PLACES(small(), .places = "{20}", .bind_given = true), "0-1 2-3 4-5 6-7");
}

TEST(cores_are_selected_by_kind) {
    CHECK_TEXT(PLACES(intel_hybrid(), .places = "cores:intel_core"), "0-1 2-3");
    CHECK_TEXT(PLACES(intel_hybrid(), .places = "cores:intel_atom(3)"), "4 6 8");
    CHECK_TEXT(PLACES(intel_hybrid(), .places = "cores:eff1"), "0-1 2-3");
    CHECK_TEXT(PLACES(intel_hybrid(), .places = "core_types"), "0-3 4,6,8,10");
    CHECK_TEXT(PLACES(arm_hybrid(), .places = "cores:eff1"), "4 5");
    CHECK_TEXT(PLACES(arm_hybrid(), .places = "cores:intel_core"), "2 3 6 7");
}

TEST(a_small_team_takes_the_fast_cores_first) {
    CHECK_TEXT(TEAM(arm_hybrid(), 5, .places = "cores"), "2 3 6 7 0");
    CHECK_TEXT(team_on(LAYOUT(arm_hybrid(), .places = "cores"), BIND_CLOSE, 4), "2 3 6 7");
    CHECK_TEXT(PLACES(arm_hybrid(), .places = "cores(2)"), "2 3");
    CHECK_TEXT(TEAM(arm_hybrid(), 4, .kmp_affinity = "scatter"), "2 6 3 7");
    CHECK_TEXT(TEAM(intel_hybrid(), 3, .places = "threads"), "0 2 4");
    CHECK_TEXT(TEAM(intel_hybrid(), 7, .places = "threads"), "0 1 2 4 6 8 10");
    CHECK_TEXT(TEAM(intel_hybrid(), 8, .bind_given = true), "0-1 0-1 2-3 2-3 4 6 8 10");
}

TEST(an_uneven_team_is_balanced_between_packages) {
    CHECK_TEXT(team_on(LAYOUT(small(), .places = "threads"), BIND_SPREAD, 6), "0 2 3 4 6 7");
    CHECK_TEXT(team_on(LAYOUT(small(), .places = "cores"), BIND_CLOSE, 6),
               "0-1 0-1 2-3 4-5 4-5 6-7");
}

TEST(threads_that_share_a_hybrid_core_weigh_less) {
    struct layout layout = LAYOUT(intel_hybrid(), .places = "threads");
    struct placement team[7];
    assign_places(&layout.list, &UNPLACED, BIND_TRUE, 7, team);
    CHECK_EQ(team[0].location.capacity, 640);
    CHECK_EQ(team[2].location.capacity, FULL_CAPACITY);
    CHECK_EQ(team[3].location.capacity, 686);
    CHECK(team[2].location.kind == 0 && team[3].location.kind == 1);
    layout_free(&layout);
}

TEST(kmp_affinity_orders_threads_as_libomp_does) {
    CHECK_TEXT(TEAM(small(), 3, .kmp_affinity = "compact"), "0-1 0-1 2-3");
    CHECK_TEXT(TEAM(small(), 9, .kmp_affinity = "granularity=fine,scatter"), "0 4 2 6 1 5 3 7 0");
    CHECK_TEXT(TEAM(small(), 6, .kmp_affinity = "granularity=fine,compact,1,0"), "0 2 4 6 1 3");
    CHECK_TEXT(TEAM(small(), 3, .kmp_affinity = "granularity=thread,compact,0,6"), "6 7 0");
    CHECK_TEXT(TEAM(small(), 6, .kmp_affinity = "balanced,granularity=fine"), "0 1 2 3 4 6");
    CHECK_TEXT(TEAM(small(), 2, .kmp_affinity = "Granularity = Socket, SCATTER"), "0-3 4-7");
    CHECK_TEXT(TEAM(small(), 2, .kmp_affinity = "granularity=fine,physical,1"), "4 6");
}

TEST(a_proclist_gives_threads_their_cpus_in_turn) {
    CHECK_TEXT(
        TEAM(small(), 6, .kmp_affinity = "granularity=fine,proclist=[3,0-4:2,{5,7}],explicit"),
        "3 0 2 4 5,7 3");
    CHECK_TEXT(TEAM(small(), 2, .kmp_affinity = "explicit,proclist=[5,0]"), "4-5 0-1");
    CHECK_TEXT(TEAM(node(), 9, .cpu_affinity = "0 3 1-2 4-15:4,15"), "0 3 1 2 4 8 12 15 0");
}

TEST(nested_teams_under_kmp_affinity_do_not_overlap) {
    struct layout layout = LAYOUT(small(), .kmp_affinity = "granularity=fine,compact");
    struct placement outer[2], inner[4];
    assign_places(&layout.list, &UNPLACED, BIND_TRUE, 2, outer);
    unsigned taken = 0;
    for (unsigned i = 0; i < 2; i++) {
        assign_places(&layout.list, &outer[i], BIND_TRUE, 4, inner);
        for (unsigned j = 0; j < 4; j++) taken |= 1U << inner[j].place;
    }
    CHECK_EQ(taken, 0xff);
    layout_free(&layout);
}

TEST(hw_subset_counts_within_the_level_above) {
    CHECK_TEXT(PLACES(node(), .hw_subset = "1s,2c,1t"), "0,2");
    CHECK_TEXT(PLACES(node(), .hw_subset = "1T"), "0,2,4,6,8,10,12,14");
    CHECK_TEXT(PLACES(node(), .hw_subset = "2c@1"), "2-5,10-13");
    CHECK_TEXT(PLACES(node(), .hw_subset = ":2c@3"), "6-9");
    CHECK_TEXT(PLACES(node(), .hw_subset = "1socket@1 x *l3 x 1cores"), "8-9,12-13");
    CHECK_TEXT(PLACES(node(), .hw_subset = "1t@1,1s", .places = "cores"), "1 3 5 7");
    CHECK_TEXT(PLACES(intel_hybrid(), .hw_subset = "4c:intel_atom"), "4,6,8,10");
    CHECK_TEXT(PLACES(intel_hybrid(), .hw_subset = "1c:eff1,2c@1:eff0"), "0-1,6,8");
}

TEST(a_subset_larger_than_the_machine_is_ignored) {
    CHECK_TEXT(PLACES(small(), .hw_subset = "1s,3c", .places = "sockets"), "0-3 4-7");
}

TEST(the_usable_cpus_are_those_in_some_place) {
    struct layout layout = LAYOUT(node(), .places = "{0:4},{2:4}");
    CHECK_EQ(layout.num_usable_cpus, 6);
    layout_free(&layout);
}

// `marked` is a value with a '^' before the character that the message must point at.
static void check_fault(bool (*parse)(struct parser *, struct request *), const char *marked) {
    char value[80], found[81];
    int position = (int)strcspn(marked, "^");
    snprintf(value, sizeof value, "%.*s%s", position, marked, marked + position + 1);
    struct parser parser = {.scanner = {value}};
    struct request request = {0};
    CHECK(!parse(&parser, &request) && parser.expected);
    request_free(&request);
    snprintf(found, sizeof found, "%.*s^%s", (int)(parser.scanner.at - value), value,
             parser.scanner.at);
    CHECK_TEXT(found, marked);
}

TEST(a_bad_value_is_refused_at_the_wrong_character) {
    static const char *const places[] = {
        "{^",       "{^}",          "{0,1^",        "{0^-3}",      "0^-1",      "{0},^",
        "{0}^{1}",  "{0:^0}",       "{^-1}",        "{^99999}",    "^core",     "cores(^0)",
        "cores(2^", "cores^,cores", "cores:^big",   "cores:eff^",  "^{0}:4:-1", "{^1:3:-1}",
        "^{0,!0}",  "{0},!{0}^",    "{0}:^1000000", "^{0}:9000:0", "{0}:2:^x",  "sockets^:eff0"};
    static const char *const affinities[] = {"^compat",          "compact,^scatter",
                                             "granularity=^big", "granularity^",
                                             "explicit^",        "proclist=[0]^",
                                             "compact,1,0,^2",   "explicit,proclist=[0,1^",
                                             "verbose ^scatter", "explicit,proclist=[{0,^}]"};
    static const char *const subsets[] = {"2^",    "^0c",      "2c,^2c",  "2s,4^q",
                                          "2c@^x", "2c:^fast", "1s^:eff0"};
    static const char *const lists[] = {"^a", "0,^", "4-^2", "0-4:^0", "0^;1"};
    for (unsigned i = 0; i < COUNT_OF(places); i++) check_fault(parse_omp_places, places[i]);
    for (unsigned i = 0; i < COUNT_OF(affinities); i++)
        check_fault(parse_kmp_affinity, affinities[i]);
    for (unsigned i = 0; i < COUNT_OF(subsets); i++) check_fault(parse_kmp_hw_subset, subsets[i]);
    for (unsigned i = 0; i < COUNT_OF(lists); i++) check_fault(parse_gomp_cpu_affinity, lists[i]);
}
