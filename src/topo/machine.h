// The CPUs that the process may use, and what they share.
#pragma once

#include "os/affinity.h"

// Ways to group CPUs. A level that a machine lacks repeats another: without dies each package is
// one, and without a level 2 cache each core has its own.
enum level {
    LEVEL_MACHINE,
    LEVEL_PACKAGE,
    LEVEL_DIE,
    LEVEL_NUMA,
    LEVEL_CACHE,   // The last-level cache.
    LEVEL_CLUSTER, // The cores that share a level 2 cache.
    LEVEL_CORE,
    LEVEL_THREAD,
    TREE_LEVELS, // The levels above nest in some order. Those below cut across them.
    LEVEL_TYPE = TREE_LEVELS,
    LEVEL_KIND,
    ALL_LEVELS,
};

// The ids at LEVEL_TYPE.
enum core_type { CORE_PERFORMANCE, CORE_EFFICIENCY, CORE_TYPES };

enum { FULL_CAPACITY = 1024 };

struct cache {
    unsigned depth; // 3 for an L3; 0 when there is none.
    unsigned kilobytes;
};

struct cpu {
    unsigned number;    // The operating system's.
    int id[ALL_LEVELS]; // Of the objects that hold it, counted over the machine. Kind 0 is fastest.
    unsigned numa_node; // The operating system's number.
    unsigned tier;      // Kinds of nearly equal speed share a tier; 0 is the fastest.
    unsigned capacity;  // Relative speed, up to FULL_CAPACITY.
    struct cache last_cache, cluster_cache;
};

struct machine {
    struct cpu *cpus; // In hardware order: the CPUs of one object of the tree are consecutive.
    unsigned num_cpus;
    unsigned num_kinds;
    bool has_intel_types;
    bool foreign; // Described by HWLOC_XMLFILE or HWLOC_SYNTHETIC: no thread can be bound to it.
};

// Picks cores by libomp's attributes: intel_core, intel_atom and effN.
struct core_filter {
    enum { ANY_CORE, BY_TYPE, BY_EFFICIENCY } by;
    int value; // A core_type, or an efficiency, where 0 is the slowest kind.
};

// Whether the environment gives hwloc a description to read in place of the system.
bool machine_is_described(void);

// Asks hwloc. Unless the machine is foreign or `whole`, only the CPUs in `allowed` are kept.
struct machine machine_discover(const struct cpu_mask *allowed, bool whole);

// A machine on which each CPU is a core, for when nothing more is known.
struct machine machine_flat(const struct cpu_mask *cpus);

void machine_free(struct machine *machine);

// Drops the CPUs that are not in `kept`. Ids do not change.
void machine_keep(struct machine *machine, const struct cpu_mask *kept);

// An empty mask with room for every CPU, and one that holds them all.
struct cpu_mask *machine_empty_mask(const struct machine *machine);
struct cpu_mask *machine_mask(const struct machine *machine);

// The CPUs that have the id of `member` at `level`.
struct cpu_mask *machine_object_mask(const struct machine *machine, const struct cpu *member,
                                     enum level level);

// Whether the CPU at `index` is the first of its object at a level of the tree.
static inline bool machine_starts(const struct machine *machine, unsigned index, enum level level) {
    return index == 0 || machine->cpus[index].id[level] != machine->cpus[index - 1].id[level];
}

// The number in libomp's effN, and hwloc's own for the kind: 0 is the slowest.
static inline int cpu_efficiency(const struct machine *machine, const struct cpu *cpu) {
    return (int)machine->num_kinds - 1 - cpu->id[LEVEL_KIND];
}

// The objects at a level of the tree, and the cores that pass a filter.
unsigned machine_count(const struct machine *machine, enum level level);
unsigned machine_count_cores(const struct machine *machine, struct core_filter filter);
bool core_passes(const struct machine *machine, const struct cpu *cpu, struct core_filter filter);

// The levels of the tree in the order in which they nest on this machine, outermost first.
void machine_nesting(const struct machine *machine, enum level levels[TREE_LEVELS]);

// The same without the machine and without levels that only repeat another. Packages, cores and
// threads always stay. Returns the number of levels.
unsigned machine_distinct_levels(const struct machine *machine, enum level levels[TREE_LEVELS]);

// Whether it has both performance and efficiency cores.
bool machine_is_hybrid(const struct machine *machine);
