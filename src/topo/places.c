#include "topo/places.h"

#include <stdlib.h>

#include "topo/layout.h"

unsigned places_count(void) {
    const struct layout *layout = layout_if_wanted();
    return layout ? layout->list.count : 0;
}

// NULL when there is no such place.
static const struct cpu_mask *cpus_of(int place) {
    if (place < 0 || (unsigned)place >= places_count()) return NULL;
    return layout_if_built()->list.places[place].cpus;
}

unsigned place_num_cpus(int place) {
    const struct cpu_mask *cpus = cpus_of(place);
    return cpus ? mask_count(cpus) : 0;
}

void place_cpu_ids(int place, int ids[]) {
    const struct cpu_mask *cpus = cpus_of(place);
    if (!cpus) return;
    FOR_EACH_CPU(cpu, cpus) *ids++ = cpu;
}

int placement_place(const struct placement *thread) {
    return thread->place < 0 && places_count() ? 0 : thread->place;
}

unsigned partition_num_places(const struct placement *thread) {
    return thread->partition_size ? thread->partition_size : places_count();
}

void partition_place_nums(const struct placement *thread, int places[]) {
    unsigned count = partition_num_places(thread);
    for (unsigned i = 0; i < count; i++) places[i] = (int)(thread->partition_first + i);
}

static bool is_foreign(const struct layout *layout) { return layout && layout->machine.foreign; }

char *thread_cpu_list(const struct placement *thread) {
    const struct layout *layout = layout_if_wanted();
    if (is_foreign(layout))
        return mask_text(thread->place < 0 ? layout->initial_cpus : cpus_of(thread->place));
    struct cpu_mask *cpus = affinity_of_thread();
    char *text = mask_text(cpus);
    free(cpus);
    return text;
}
