#include "topo/machine.h"

#include <stdlib.h>

#include "base/alloc.h"

struct machine machine_flat(const struct cpu_mask *cpus) {
    struct machine machine = {.num_kinds = 1};
    machine.cpus = allocate_zeroed(mask_count(cpus), sizeof *machine.cpus, "the topology");
    FOR_EACH_CPU(number, cpus) {
        struct cpu *cpu = &machine.cpus[machine.num_cpus++];
        *cpu = (struct cpu){.number = number, .capacity = FULL_CAPACITY};
        cpu->id[LEVEL_CLUSTER] = cpu->id[LEVEL_CORE] = cpu->id[LEVEL_THREAD] = number;
    }
    return machine;
}

void machine_free(struct machine *machine) {
    free(machine->cpus);
    *machine = (struct machine){0};
}

void machine_keep(struct machine *machine, const struct cpu_mask *kept) {
    unsigned count = 0;
    for (unsigned i = 0; i < machine->num_cpus; i++)
        if (mask_has(kept, machine->cpus[i].number)) machine->cpus[count++] = machine->cpus[i];
    machine->num_cpus = count;
}

struct cpu_mask *machine_empty_mask(const struct machine *machine) {
    unsigned highest = 0;
    for (unsigned i = 0; i < machine->num_cpus; i++)
        highest = max_u64(highest, machine->cpus[i].number);
    return mask_create(highest + 1);
}

struct cpu_mask *machine_object_mask(const struct machine *machine, const struct cpu *member,
                                     enum level level) {
    struct cpu_mask *mask = machine_empty_mask(machine);
    for (unsigned i = 0; i < machine->num_cpus; i++)
        if (machine->cpus[i].id[level] == member->id[level])
            mask_add(mask, machine->cpus[i].number);
    return mask;
}

struct cpu_mask *machine_mask(const struct machine *machine) {
    return machine_object_mask(machine, machine->cpus, LEVEL_MACHINE);
}

unsigned machine_count(const struct machine *machine, enum level level) {
    unsigned count = 0;
    for (unsigned i = 0; i < machine->num_cpus; i++) count += machine_starts(machine, i, level);
    return count;
}

bool core_passes(const struct machine *machine, const struct cpu *cpu, struct core_filter filter) {
    if (filter.by == BY_TYPE) return cpu->id[LEVEL_TYPE] == filter.value;
    if (filter.by == BY_EFFICIENCY) return cpu_efficiency(machine, cpu) == filter.value;
    return true;
}

unsigned machine_count_cores(const struct machine *machine, struct core_filter filter) {
    unsigned count = 0;
    for (unsigned i = 0; i < machine->num_cpus; i++)
        if (machine_starts(machine, i, LEVEL_CORE))
            count += core_passes(machine, &machine->cpus[i], filter);
    return count;
}

// A NUMA node may hold packages or be part of a cache. Of two levels, the outer has fewer objects.
void machine_nesting(const struct machine *machine, enum level levels[TREE_LEVELS]) {
    unsigned counts[TREE_LEVELS];
    for (enum level level = LEVEL_MACHINE; level < TREE_LEVELS; level++) {
        counts[level] = machine_count(machine, level);
        unsigned at = level;
        for (; at > 0 && counts[levels[at - 1]] > counts[level]; at--) levels[at] = levels[at - 1];
        levels[at] = level;
    }
}

unsigned machine_distinct_levels(const struct machine *machine, enum level levels[TREE_LEVELS]) {
    enum level nesting[TREE_LEVELS];
    machine_nesting(machine, nesting);
    unsigned depth = 0, outer_count = 1, cores = machine_count(machine, LEVEL_CORE);
    for (unsigned i = 0; i < TREE_LEVELS; i++) {
        enum level level = nesting[i];
        unsigned count = machine_count(machine, level);
        bool always = level == LEVEL_PACKAGE || level >= LEVEL_CORE;
        if (always || (count != outer_count && count != cores)) levels[depth++] = level;
        outer_count = count;
    }
    return depth;
}

bool machine_is_hybrid(const struct machine *machine) {
    for (unsigned i = 1; i < machine->num_cpus; i++)
        if (machine_starts(machine, i, LEVEL_TYPE)) return true;
    return false;
}
