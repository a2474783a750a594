// Copies hwloc's view of the machine into a struct machine.
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/cancellation.h"
#include "base/message.h"
#include "os/lifetime.h"
#include "os/mutex.h"
#include "topo/hwloc_imports.h"
#include "topo/kinds.h"
#include "topo/machine.h"

// hwloc has a lock of its own, which a fork must not find held.
static struct os_mutex in_hwloc;

static void enter_hwloc(void) { os_mutex_lock(&in_hwloc); }
static void leave_hwloc(void) { os_mutex_unlock(&in_hwloc); }

static void prepare_hwloc(void) {
    hwloc_imports_prepare();
    os_on_fork(enter_hwloc, leave_hwloc, leave_hwloc);
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

bool machine_is_described(void) { return is_set("HWLOC_XMLFILE") || is_set("HWLOC_SYNTHETIC"); }

static bool load(hwloc_topology_t topology) {
    // To read Intel's core types hwloc must run on each CPU in turn, after which it restores the
    // caller's mask. Other processors are described well enough without moving the thread.
    if (!processor_has_core_types())
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    return !hwloc_topology_load(topology);
}

static struct kind read_kind(hwloc_topology_t topology, unsigned index) {
    int efficiency = -1;
    unsigned num_infos = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(topology, index, NULL, &efficiency, &num_infos, &infos, 0);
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
static struct kind *read_kinds(hwloc_topology_t topology, struct machine *machine) {
    int reported = hwloc_cpukinds_get_nr(topology, 0);
    machine->num_kinds = reported > 0 ? reported : 1;
    struct kind *kinds = allocate_zeroed(machine->num_kinds, sizeof *kinds, "the topology");
    for (int i = 0; i < reported; i++) {
        kinds[i] = read_kind(topology, reported - 1 - i);
        machine->has_intel_types |= kinds[i].intel_type == INTEL_CORE;
    }
    kinds_classify(kinds, machine->num_kinds);
    return kinds;
}

static unsigned kind_of(hwloc_topology_t topology, hwloc_obj_t thread, unsigned num_kinds) {
    if (num_kinds == 1) return 0;
    int index = hwloc_cpukinds_get_by_cpuset(topology, thread->cpuset, 0);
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

static struct machine read_machine(hwloc_topology_t topology) {
    struct machine machine = {.foreign = !hwloc_topology_is_thissystem(topology)};
    struct kind *kinds = read_kinds(topology, &machine);
    int depth = hwloc_get_type_depth(topology, HWLOC_OBJ_PU);
    hwloc_obj_t first = hwloc_get_obj_by_depth(topology, depth, 0);
    for (hwloc_obj_t thread = first; thread; thread = thread->next_cousin) machine.num_cpus++;
    machine.cpus = allocate_zeroed(machine.num_cpus, sizeof *machine.cpus, "the topology");

    hwloc_obj_t previous[TREE_LEVELS] = {NULL};
    struct cpu *cpu = machine.cpus;
    for (hwloc_obj_t thread = first; thread; thread = thread->next_cousin, cpu++) {
        hwloc_obj_t holders[TREE_LEVELS] = {NULL};
        find_holders(thread, holders);
        unsigned kind = kind_of(topology, thread, machine.num_kinds);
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
    static struct os_once prepared;
    HOLD_CANCELLATION();
    os_once(&prepared, prepare_hwloc);
    struct machine machine = {0};
    hwloc_topology_t topology;
    enter_hwloc();
    if (!hwloc_topology_init(&topology)) {
        if (load(topology)) machine = read_machine(topology);
        hwloc_topology_destroy(topology);
    }
    leave_hwloc();
    if (!machine.foreign && !whole) machine_keep(&machine, allowed);
    if (machine.num_cpus) return machine;
    WARN_ONCE("hwloc cannot tell the topology; each CPU is taken as a core");
    machine_free(&machine);
    return machine_flat(allowed);
}
