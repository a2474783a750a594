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

static bool same(int id, int other) { return id >= 0 && id == other; }

enum distance placement_distance(const struct placement *a, const struct placement *b) {
    const struct location *from = &a->location, *to = &b->location;
    if (a->place < 0 || b->place < 0) return DISTANCE_MACHINE;
    if (same(from->core, to->core)) return DISTANCE_CORE;
    if (same(from->cluster, to->cluster)) return DISTANCE_CLUSTER;
    // A NUMA node may be part of a cache, or hold several packages.
    bool same_package = from->package == to->package, same_numa = from->numa == to->numa;
    if (same(from->cache, to->cache) && same_numa) return DISTANCE_CACHE;
    if (same(from->numa, to->numa) && same_package) return DISTANCE_NUMA;
    return same(from->package, to->package) ? DISTANCE_PACKAGE : DISTANCE_MACHINE;
}

// A counting sort. Equally near threads are taken upwards from `thread`, so that thieves differ in
// their first victims.
void placement_neighbours(const struct placement team[], unsigned size, unsigned thread,
                          uint16_t order[]) {
    unsigned next[DISTANCES + 1] = {0};
    for (unsigned other = 0; other < size; other++)
        if (other != thread) next[placement_distance(&team[thread], &team[other]) + 1]++;
    for (unsigned distance = 1; distance < DISTANCES; distance++)
        next[distance] += next[distance - 1];
    for (unsigned step = 1; step < size; step++) {
        unsigned other = (thread + step) % size;
        order[next[placement_distance(&team[thread], &team[other])]++] = other;
    }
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
