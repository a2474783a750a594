// What the runtime learns from hwloc.
#include <stdlib.h>

#include "machines.h"
#include "topo/kinds.h"

TEST(counts_agree_with_hwloc_on_random_machines) {
    static const struct {
        enum level level;
        hwloc_obj_type_t type;
    } levels[] = {{LEVEL_PACKAGE, HWLOC_OBJ_PACKAGE},
                  {LEVEL_NUMA, HWLOC_OBJ_NUMANODE},
                  {LEVEL_CACHE, HWLOC_OBJ_L3CACHE},
                  {LEVEL_CORE, HWLOC_OBJ_CORE},
                  {LEVEL_THREAD, HWLOC_OBJ_PU}};
    for (unsigned round = 0, seed = 1; round < 60; round++) {
        hwloc_topology_t topology = random_topology(&seed);
        int expected[COUNT_OF(levels)];
        for (unsigned i = 0; i < COUNT_OF(levels); i++)
            expected[i] = hwloc_get_nbobjs_by_type(topology, levels[i].type);
        bool two_kinds = hwloc_cpukinds_get_nr(topology, 0) == 2;
        struct machine machine = from_xml(topology);
        for (unsigned i = 0; i < COUNT_OF(levels); i++)
            CHECK_EQ(machine_count(&machine, levels[i].level), expected[i]);
        CHECK_EQ(machine_is_hybrid(&machine), two_kinds);
        machine_free(&machine);
    }
}

TEST(offline_cpus_leave_uneven_cores) {
    hwloc_topology_t topology = topology_of("package:2 core:2 pu:2");
    take_offline(topology, "1,4-5");
    CHECK_TEXT(places_of(LAYOUT(from_xml(topology), .places = "cores")), "0 2-3 6-7");
}

TEST(places_follow_the_hardware_when_cpu_numbers_do_not) {
    const char *interleaved = "package:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)";
    CHECK_TEXT(places_of(LAYOUT(synthetic(interleaved), .places = "cores")), "0,4 2,6 1,5 3,7");
}

TEST(more_than_1024_cpus_are_placed) {
    const char *large = "package:8 core:160 pu:2";
    CHECK_TEXT(team_on(LAYOUT(synthetic(large), .places = "cores"), BIND_SPREAD, 4),
               "0-1 640-641 1280-1281 1920-1921");
    CHECK_TEXT(places_of(LAYOUT(synthetic(large), .places = "{1020:8},{2559}")), "1020-1027 2559");
}

TEST(a_missing_level_repeats_another) {
    CHECK_TEXT(places_of(LAYOUT(synthetic("pu:2"), .places = "cores")), "0 1");
    CHECK_TEXT(places_of(LAYOUT(synthetic("pu:2"), .places = "sockets")), "0-1");
    CHECK_TEXT(places_of(LAYOUT(synthetic("package:2 pu:2"), .places = "ll_caches")), "0-1 2-3");
}

TEST(the_running_system_is_limited_to_the_allowed_cpus) {
    struct cpu_mask *allowed = affinity_of_process();
    int first = mask_next(allowed, -1);
    for (int cpu; (cpu = mask_next(allowed, first)) >= 0;) mask_remove(allowed, cpu);
    struct machine machine = machine_discover(allowed, false);
    CHECK(!machine.foreign);
    CHECK_EQ(machine.num_cpus, 1);
    CHECK_EQ(machine.cpus[0].number, first);
    machine_free(&machine);
    free(allowed);
}

TEST(intel_types_tell_performance_from_efficiency) {
    struct machine machine = intel_hybrid();
    CHECK(machine_is_hybrid(&machine));
    CHECK_TEXT(cpus_with(&machine, LEVEL_TYPE, CORE_PERFORMANCE), "0-3");
    CHECK_TEXT(cpus_with(&machine, LEVEL_TYPE, CORE_EFFICIENCY), "4,6,8,10");
    CHECK_EQ(machine.cpus[0].capacity, FULL_CAPACITY);
    CHECK(machine.cpus[4].capacity < FULL_CAPACITY);
    machine_free(&machine);
}

TEST(many_kinds_split_at_the_largest_gap) {
    struct machine machine = arm_hybrid();
    CHECK_EQ(machine.num_kinds, 4);
    CHECK_TEXT(cpus_with(&machine, LEVEL_TYPE, CORE_PERFORMANCE), "2-3,6-7");
    CHECK_TEXT(cpus_with(&machine, LEVEL_KIND, 0), "6-7");
    CHECK_EQ(machine.cpus[0].capacity, 700);
    machine_free(&machine);
}

TEST(prime_big_and_little_cores_make_three_tiers) {
    struct kind kinds[] = {
        {.kernel_capacity = 1024}, {.kernel_capacity = 820}, {.kernel_capacity = 260}};
    kinds_classify(kinds, 3);
    CHECK(kinds[1].type == CORE_PERFORMANCE && kinds[2].type == CORE_EFFICIENCY);
    CHECK(kinds[0].tier == 0 && kinds[1].tier == 1 && kinds[2].tier == 2);
}

TEST(favoured_cores_do_not_make_a_machine_hybrid) {
    struct kind kinds[] = {{.megahertz = 5300, .ranked = true},
                           {.megahertz = 5100, .ranked = true}};
    kinds_classify(kinds, 2);
    CHECK(kinds[1].type == CORE_PERFORMANCE && kinds[1].tier == 0);
    kinds[1].megahertz = 3000;
    kinds_classify(kinds, 2);
    CHECK(kinds[0].type == CORE_PERFORMANCE && kinds[1].type == CORE_EFFICIENCY);
}

TEST(a_uniform_machine_has_only_performance_cores) {
    struct machine machine = synthetic("core:4 pu:1");
    CHECK(!machine_is_hybrid(&machine));
    CHECK_TEXT(cpus_with(&machine, LEVEL_TYPE, CORE_PERFORMANCE), "0-3");
    machine_free(&machine);
}
