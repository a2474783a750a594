#include "topo/subset.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

// Whether the CPU at `index` begins an object of any level in the bit set `levels`.
static bool starts_any(const struct machine *machine, unsigned index, unsigned levels) {
    for (enum level level = LEVEL_MACHINE; level < TREE_LEVELS; level++)
        if ((levels >> level & 1) && machine_starts(machine, index, level)) return true;
    return false;
}

// Adds the CPUs that an item takes; its objects are counted anew in each object of `outer_levels`.
// Returns whether any of those had enough.
static bool take(const struct subset_item *item, const struct machine *machine,
                 unsigned outer_levels, struct cpu_mask *taken) {
    unsigned seen = 0, needed = item->offset + (item->count ? item->count : 1);
    bool enough = false;
    for (unsigned i = 0; i < machine->num_cpus; i++) {
        if (starts_any(machine, i, outer_levels)) seen = 0;
        if (!core_passes(machine, &machine->cpus[i], item->filter)) continue;
        if (!seen || machine_starts(machine, i, item->level)) seen++;
        if (seen > item->offset && (!item->count || seen <= needed))
            mask_add(taken, machine->cpus[i].number);
        enough |= seen == needed;
    }
    return enough;
}

static bool narrow(const struct subset_request *subset, struct machine *machine) {
    enum level nesting[TREE_LEVELS];
    machine_nesting(machine, nesting);
    unsigned outer_levels = 0;
    bool possible = true;
    for (unsigned depth = 0; depth < TREE_LEVELS && possible; depth++) {
        enum level level = nesting[depth];
        struct cpu_mask *taken = machine_empty_mask(machine);
        bool named = false;
        for (unsigned i = 0; i < subset->num_items; i++) {
            if (subset->items[i].level != level) continue;
            named = true;
            possible &= take(&subset->items[i], machine, outer_levels, taken);
        }
        if (named) machine_keep(machine, taken);
        free(taken);
        bool implied = !subset->absolute && (level == LEVEL_PACKAGE || level == LEVEL_CORE);
        if (named || implied) outer_levels |= 1U << level;
    }
    return possible;
}

bool subset_apply(const struct subset_request *subset, struct machine *machine) {
    struct machine narrowed = *machine;
    narrowed.cpus = allocate_zeroed(machine->num_cpus, sizeof *machine->cpus, "the topology");
    memcpy(narrowed.cpus, machine->cpus, machine->num_cpus * sizeof *machine->cpus);
    bool possible = narrow(subset, &narrowed);
    machine_free(possible ? machine : &narrowed);
    if (possible) *machine = narrowed;
    return possible;
}
