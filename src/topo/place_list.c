#include "topo/place_list.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/message.h"

static void merge_id(int *id, int other) {
    if (*id != other) *id = -1;
}

// What the CPUs have in common, the fastest of their kinds and their mean capacity.
static struct location locate(const struct machine *machine, const struct cpu_mask *cpus) {
    struct location location = {0};
    unsigned count = 0, total_capacity = 0;
    for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->num_cpus; cpu++) {
        if (!mask_has(cpus, cpu->number)) continue;
        struct location own = {.package = cpu->id[LEVEL_PACKAGE],
                               .numa = cpu->id[LEVEL_NUMA],
                               .cache = cpu->id[LEVEL_CACHE],
                               .cluster = cpu->id[LEVEL_CLUSTER],
                               .core = cpu->id[LEVEL_CORE],
                               .kind = cpu->id[LEVEL_KIND]};
        if (count++ == 0) location = own;
        merge_id(&location.package, own.package);
        merge_id(&location.numa, own.numa);
        merge_id(&location.cache, own.cache);
        merge_id(&location.cluster, own.cluster);
        merge_id(&location.core, own.core);
        location.kind = min_u64(location.kind, own.kind);
        total_capacity += cpu->capacity;
        location.capacity = total_capacity / count;
    }
    return location;
}

// Appends a place that owns `cpus`, and whose first seat is the CPU at `index`.
static void add_place(struct place_list *list, const struct machine *machine, unsigned index,
                      struct cpu_mask *cpus) {
    struct place *place = &list->places[list->count++];
    *place = (struct place){.cpus = cpus, .location = locate(machine, cpus)};
    place->seats = list->form == LIST_ABSTRACT ? mask_count(cpus) : 1;
    while (!machine_starts(machine, index - place->sibling, LEVEL_CORE)) place->sibling++;
    place->smt = place->sibling ||
                 (index + 1 < machine->num_cpus && !machine_starts(machine, index + 1, LEVEL_CORE));
}

// A CPU's position in an order: its digits, the most significant first, then its index.
struct sort_key {
    unsigned digits[TREE_LEVELS + 1];
    unsigned index;
};

static int compare_keys(const void *left, const void *right) {
    const struct sort_key *a = left, *b = right;
    for (unsigned i = 0; i < COUNT_OF(a->digits); i++)
        if (a->digits[i] != b->digits[i]) return a->digits[i] < b->digits[i] ? -1 : 1;
    return (int)a->index - (int)b->index;
}

// How many of the innermost levels become the most significant ones, in reverse.
static unsigned levels_to_invert(const struct list_request *request, unsigned depth) {
    unsigned permute = min_u64(request->permute, depth - 1);
    if (request->form == LIST_SCATTER) return depth - 1 - permute;
    return request->form == LIST_COMPACT ? permute : 0;
}

// Sorts the CPUs by their rank among their siblings at each level, as KMP_AFFINITY defines it.
// Speed counts for more than any level but an inverted one of hardware threads, so fast cores come
// first, and a slow core before the second thread of a fast one.
static struct sort_key *sort_cpus(const struct list_request *request,
                                  const struct machine *machine) {
    enum level levels[TREE_LEVELS];
    unsigned depth = machine_distinct_levels(machine, levels);
    unsigned inverted = levels_to_invert(request, depth), ranks[TREE_LEVELS] = {0};
    struct sort_key *keys = allocate_zeroed(machine->num_cpus, sizeof *keys, "places");
    for (unsigned i = 0; i < machine->num_cpus; i++) {
        bool carried = i == 0;
        for (unsigned d = 0; d < depth; d++) {
            bool starts = machine_starts(machine, i, levels[d]);
            ranks[d] = carried ? 0 : ranks[d] + starts;
            carried |= starts;
        }
        unsigned *digit = keys[i].digits;
        for (unsigned d = 0; d < depth; d++) {
            if (d == (inverted ? 1 : 0)) *digit++ = machine->cpus[i].tier;
            *digit++ = ranks[d < inverted ? depth - 1 - d : d - inverted];
        }
        keys[i].index = i;
    }
    qsort(keys, machine->num_cpus, sizeof *keys, compare_keys);
    return keys;
}

static void add_objects(struct place_list *list, const struct list_request *request,
                        const struct machine *machine) {
    struct sort_key *order = sort_cpus(request, machine);
    struct cpu_mask *covered = machine_empty_mask(machine);
    bool one_per_object = request->form == LIST_ABSTRACT;
    uint64_t offset = request->form == LIST_BALANCED ? 0 : request->offset;
    if (request->offset_in_cores) offset *= machine->num_cpus / machine_count(machine, LEVEL_CORE);
    for (unsigned i = 0; i < machine->num_cpus; i++) {
        unsigned index = order[(i + offset) % machine->num_cpus].index;
        const struct cpu *cpu = &machine->cpus[index];
        if (!core_passes(machine, cpu, request->filter)) continue;
        if (one_per_object && mask_has(covered, cpu->number)) continue;
        struct cpu_mask *cpus = machine_object_mask(machine, cpu, request->level);
        FOR_EACH_CPU(number, cpus) mask_add(covered, number);
        add_place(list, machine, index, cpus);
        if (list->count == request->max_places) break;
    }
    free(covered);
    free(order);
}

// Adds the place of the objects at `level` that hold a CPU in `written`, if there are any.
static void add_written_place(struct place_list *list, const struct machine *machine,
                              const struct cpu_mask *written, enum level level) {
    struct cpu_mask *cpus = machine_empty_mask(machine);
    int first = -1;
    for (unsigned i = 0; i < machine->num_cpus; i++) {
        const struct cpu *cpu = &machine->cpus[i];
        if (!mask_has(written, cpu->number) || mask_has(cpus, cpu->number)) continue;
        if (first < 0) first = (int)i;
        mask_add(cpus, cpu->number);
        if (level == LEVEL_THREAD) continue;
        struct cpu_mask *object = machine_object_mask(machine, cpu, level);
        FOR_EACH_CPU(number, object) mask_add(cpus, number);
        free(object);
    }
    if (first < 0)
        free(cpus);
    else
        add_place(list, machine, first, cpus);
}

static void warn_of_missing_cpus(const struct list_request *request,
                                 const struct machine *machine) {
    struct cpu_mask *missing = mask_create(MAX_CPU_NUMBER + 1), *present = machine_mask(machine);
    for (unsigned i = 0; i < request->written.count; i++)
        FOR_EACH_CPU(cpu, request->written.masks[i]) mask_add(missing, cpu);
    FOR_EACH_CPU(cpu, present) mask_remove(missing, cpu);
    char *missing_text = mask_text(missing), *present_text = mask_text(present);
    if (*missing_text)
        warn_user("%s: CPUs %.200s are left out, since this process has only %.200s",
                  request->setting, missing_text, present_text);
    free(missing_text);
    free(present_text);
    free(missing);
    free(present);
}

struct place_list place_list_build(const struct list_request *request,
                                   const struct machine *machine, bool quiet) {
    bool written = request->form == LIST_EXPLICIT || request->form == LIST_PER_THREAD;
    struct place_list list = {.form = request->form, .hybrid = machine_is_hybrid(machine)};
    list.places = allocate_zeroed(written ? request->written.count : machine->num_cpus,
                                  sizeof *list.places, "places");
    if (!written) {
        add_objects(&list, request, machine);
        return list;
    }
    for (unsigned i = 0; i < request->written.count; i++)
        add_written_place(&list, machine, request->written.masks[i], request->level);
    if (list.count && !quiet) warn_of_missing_cpus(request, machine);
    return list;
}

void place_list_free(struct place_list *list) {
    for (unsigned i = 0; i < list->count; i++) free(list->places[i].cpus);
    free(list->places);
    *list = (struct place_list){0};
}
