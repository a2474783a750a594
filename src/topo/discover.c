// Copies hwloc's view of the machine into a struct machine.
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "topo/hwloc_library.h"
#include "topo/kinds.h"
#include "topo/machine.h"

struct source {
    struct hwloc_library hwloc;
    hwloc_topology_t topology;
};

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

bool machine_is_described(void) { return is_set("HWLOC_XMLFILE") || is_set("HWLOC_SYNTHETIC"); }

static bool source_open(struct source *source) {
    const struct hwloc_library *hwloc = &source->hwloc;
    if (!hwloc_library_open(&source->hwloc) || hwloc->topology_init(&source->topology))
        return false;
    // To read Intel's core types hwloc must run on each CPU in turn, after which it restores the
    // caller's mask. Other processors are described well enough without moving the thread.
    if (!processor_has_core_types())
        hwloc->topology_set_flags(source->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (!hwloc->topology_load(source->topology)) return true;
    hwloc->topology_destroy(source->topology);
    return false;
}

static struct kind read_kind(const struct source *source, unsigned index) {
    int efficiency = -1;
    unsigned num_infos = 0;
    struct hwloc_info_s *infos = NULL;
    source->hwloc.cpukinds_get_info(source->topology, index, NULL, &efficiency, &num_infos, &infos,
                                    0);
    struct kind kind = {.ranked = efficiency >= 0};
    for (unsigned i = 0; i < num_infos; i++) {
        const char *name = infos[i].name, *value = infos[i].value;
        if (!strcmp(name, "CoreType"))
            kind.intel_type = strcmp(value, "IntelCore") ? INTEL_ATOM : INTEL_CORE;
        if (!strcmp(name, "LinuxCapacity")) kind.kernel_capacity = strtoul(value, NULL, 10);
        if (!strcmp(name, "FrequencyMaxMHz")) kind.megahertz = strtoul(value, NULL, 10);
    }
    return kind;
}

// The classified kinds, fastest first: the reverse of hwloc's order.
static struct kind *read_kinds(const struct source *source, struct machine *machine) {
    const struct hwloc_library *hwloc = &source->hwloc;
    int reported = hwloc->cpukinds_get_nr ? hwloc->cpukinds_get_nr(source->topology, 0) : 0;
    machine->num_kinds = reported > 0 ? reported : 1;
    struct kind *kinds = allocate_zeroed(machine->num_kinds, sizeof *kinds, "the topology");
    for (int i = 0; i < reported; i++) {
        kinds[i] = read_kind(source, reported - 1 - i);
        machine->has_intel_types |= kinds[i].intel_type == INTEL_CORE;
    }
    kinds_classify(kinds, machine->num_kinds);
    return kinds;
}

static unsigned kind_of(const struct source *source, hwloc_obj_t thread, unsigned num_kinds) {
    if (num_kinds == 1) return 0;
    int index = source->hwloc.cpukinds_get_by_cpuset(source->topology, thread->cpuset, 0);
    return index < 0 ? 0 : num_kinds - 1 - index;
}

static bool is_data_cache(hwloc_obj_t object) {
    return object->type >= HWLOC_OBJ_L1CACHE && object->type <= HWLOC_OBJ_L5CACHE;
}

static struct cache describe_cache(hwloc_obj_t object) {
    if (!is_data_cache(object)) return (struct cache){0};
    return (struct cache){object->attr->cache.depth, object->attr->cache.size / 1024};
}

// Finds the object that holds a hardware thread at each level of the tree.
static void find_holders(hwloc_obj_t thread, hwloc_obj_t holders[TREE_LEVELS]) {
    static const enum level stand_ins[][2] = {
        {LEVEL_CORE, LEVEL_THREAD}, {LEVEL_CLUSTER, LEVEL_CORE},  {LEVEL_PACKAGE, LEVEL_MACHINE},
        {LEVEL_DIE, LEVEL_PACKAGE}, {LEVEL_CACHE, LEVEL_PACKAGE}, {LEVEL_NUMA, LEVEL_MACHINE}};
    holders[LEVEL_THREAD] = thread;
    for (hwloc_obj_t object = thread; object; object = object->parent) {
        holders[LEVEL_MACHINE] = object;
        if (object->type == HWLOC_OBJ_CORE) holders[LEVEL_CORE] = object;
        if (object->type == HWLOC_OBJ_L2CACHE) holders[LEVEL_CLUSTER] = object;
        if (object->type == HWLOC_OBJ_DIE) holders[LEVEL_DIE] = object;
        if (object->type == HWLOC_OBJ_PACKAGE) holders[LEVEL_PACKAGE] = object;
        if (is_data_cache(object)) holders[LEVEL_CACHE] = object;
        if (!holders[LEVEL_NUMA]) holders[LEVEL_NUMA] = object->memory_first_child;
    }
    for (unsigned i = 0; i < COUNT_OF(stand_ins); i++)
        if (!holders[stand_ins[i][0]]) holders[stand_ins[i][0]] = holders[stand_ins[i][1]];
}

static struct machine read_machine(const struct source *source) {
    const struct hwloc_library *hwloc = &source->hwloc;
    struct machine machine = {.foreign = !hwloc->topology_is_thissystem(source->topology)};
    struct kind *kinds = read_kinds(source, &machine);
    int depth = hwloc->get_type_depth(source->topology, HWLOC_OBJ_PU);
    hwloc_obj_t first = hwloc->get_obj_by_depth(source->topology, depth, 0);
    for (hwloc_obj_t thread = first; thread; thread = thread->next_cousin) machine.num_cpus++;
    machine.cpus = allocate_zeroed(machine.num_cpus, sizeof *machine.cpus, "the topology");

    hwloc_obj_t previous[TREE_LEVELS] = {NULL};
    struct cpu *cpu = machine.cpus;
    for (hwloc_obj_t thread = first; thread; thread = thread->next_cousin, cpu++) {
        hwloc_obj_t holders[TREE_LEVELS] = {NULL};
        find_holders(thread, holders);
        unsigned kind = kind_of(source, thread, machine.num_kinds);
        *cpu = (struct cpu){.number = thread->os_index,
                            .id = {[LEVEL_TYPE] = kinds[kind].type, [LEVEL_KIND] = (int)kind},
                            .numa_node = holders[LEVEL_NUMA]->os_index,
                            .tier = kinds[kind].tier,
                            .capacity = kinds[kind].capacity,
                            .last_cache = describe_cache(holders[LEVEL_CACHE]),
                            .cluster_cache = describe_cache(holders[LEVEL_CLUSTER])};
        for (unsigned level = 0; level < TREE_LEVELS && thread != first; level++)
            cpu->id[level] = cpu[-1].id[level] + (holders[level] != previous[level]);
        memcpy(previous, holders, sizeof previous);
    }
    free(kinds);
    return machine;
}

struct machine machine_discover(const struct cpu_mask *allowed, bool whole) {
    struct source source;
    struct machine machine = {0};
    if (source_open(&source)) {
        machine = read_machine(&source);
        source.hwloc.topology_destroy(source.topology);
        if (!machine.foreign && !whole) machine_keep(&machine, allowed);
    }
    if (machine.num_cpus) return machine;
    WARN_ONCE("cannot get the topology from hwloc 2 (libhwloc.so.15); each CPU is taken as a core");
    machine_free(&machine);
    return machine_flat(allowed);
}
