#include "topo/placement.h"

#include <string.h>

#include "base/message.h"
#include "os/cpus.h"
#include "topo/assign.h"
#include "topo/layout.h"
#include "topo/report.h"

bool placement_assign(const struct placement *primary, enum bind_policy policy, unsigned size,
                      struct placement team[]) {
    const struct layout *layout = layout_if_wanted();
    if (policy == BIND_FALSE || !layout || !layout->list.count) return false;
    assign_places(&layout->list, primary, policy, size, team);
    return true;
}

void placement_bind(int place) {
    const struct layout *layout = layout_if_built();
    if (!layout || !layout->list.count) return;
    if (place >= 0 && layout->verbose) report_binding(layout, place);
    if (layout->machine.foreign) return;
    int error = affinity_set(place < 0 ? layout->initial_cpus : layout->list.places[place].cpus);
    if (error && place >= 0)
        WARN_ONCE("cannot bind a thread to place %d: %s", place, strerror(error));
}

bool placement_resets(void) {
    const struct layout *layout = layout_if_built();
    return layout && layout->resets;
}

void placement_send(os_thread thread, int place) {
    const struct layout *layout = layout_if_built();
    if (place >= 0 && !layout->machine.foreign)
        affinity_set_other(thread, layout->list.places[place].cpus);
}

bool placement_knows_machine(void) { return layout_if_wanted(); }

bool placement_has_domains(void) {
    if (layout_disabled()) return false;
    const struct machine *machine = &layout_get()->machine;
    return machine_count(machine, LEVEL_CACHE) > 1 || machine_count(machine, LEVEL_NUMA) > 1;
}

struct location placement_locate(int cpu) {
    const struct machine *machine = &layout_if_built()->machine;
    struct location location = {.package = -1, .numa = -1, .cache = -1, .core = -1, .cluster = -1};
    for (const struct cpu *at = machine->cpus; at < machine->cpus + machine->num_cpus; at++) {
        if ((int)at->number != cpu) continue;
        location.package = at->id[LEVEL_PACKAGE];
        location.numa = at->id[LEVEL_NUMA];
        location.cache = at->id[LEVEL_CACHE];
    }
    return location;
}

bool placement_is_hybrid(void) {
    const struct layout *layout = layout_if_wanted();
    return layout && layout->list.hybrid;
}

// Whether the layout, not the calling thread's mask, says which CPUs the program has.
static bool overrides_mask(const struct layout *layout) {
    return layout && (layout->list.count || layout->machine.foreign);
}

unsigned placement_num_cpus(void) {
    const struct layout *layout = layout_if_wanted();
    if (!overrides_mask(layout)) return cpus_allowed();
    return max_u64(mask_count(layout->initial_cpus), layout->machine.num_cpus);
}

unsigned placement_default_team_size(void) {
    const struct layout *layout = layout_if_wanted();
    unsigned size = layout ? layout->num_usable_cpus : MAX_THREADS;
    if (!overrides_mask(layout)) size = min_u64(size, cpus_allowed());
    unsigned quota = size == 1 || (layout && layout->machine.foreign) ? 0 : cpus_quota();
    return quota ? min_u64(size, quota) : size;
}
