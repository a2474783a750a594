// The machine and the threads, for scripts. docs/placement.md describes the keys.
#include <stdlib.h>

#include "cli/topo/preview.h"
#include "topo/report.h"

static const char *truth(bool value) { return value ? "true" : "false"; }

static void write_mask(FILE *out, const struct cpu_mask *mask) {
    unsigned written = 0;
    fputc('[', out);
    FOR_EACH_CPU(cpu, mask) fprintf(out, written++ ? ", %d" : "%d", cpu);
    fputc(']', out);
}

static void write_cpus_with_id(FILE *out, const struct machine *machine, enum level level, int id) {
    struct cpu pattern = {0};
    pattern.id[level] = id;
    struct cpu_mask *mask = machine_object_mask(machine, &pattern, level);
    write_mask(out, mask);
    free(mask);
}

static void write_counts(FILE *out, const struct machine *machine) {
    fprintf(out,
            "  \"counts\": {\"packages\": %u, \"numa_nodes\": %u, \"last_level_caches\": %u, "
            "\"cores\": %u, \"cpus\": %u},\n",
            machine_count(machine, LEVEL_PACKAGE), machine_count(machine, LEVEL_NUMA),
            machine->cpus->last_cache.depth ? machine_count(machine, LEVEL_CACHE) : 0,
            machine_count(machine, LEVEL_CORE), machine->num_cpus);
}

static void write_kinds(FILE *out, const struct machine *machine) {
    fprintf(out, "  \"hybrid\": %s,\n  \"core_types\": {", truth(machine_is_hybrid(machine)));
    for (enum core_type type = CORE_PERFORMANCE; type < CORE_TYPES; type++) {
        fprintf(out, "%s\"%s\": ", type ? ", " : "", core_type_name(type));
        write_cpus_with_id(out, machine, LEVEL_TYPE, type);
    }
    fputs("},\n  \"core_kinds\": [", out);
    for (int kind = (int)machine->num_kinds - 1; kind >= 0; kind--) {
        write_cpus_with_id(out, machine, LEVEL_KIND, kind);
        fputs(kind ? ", " : "],\n", out);
    }
}

static void write_cpus(FILE *out, const struct machine *machine) {
    fputs("  \"cpus\": [", out);
    for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->num_cpus; cpu++)
        fprintf(out,
                "%s\n    {\"cpu\": %u, \"package\": %d, \"numa_node\": %u, \"cache\": %d, "
                "\"core\": %d, \"efficiency\": %d, \"capacity\": %u}",
                cpu == machine->cpus ? "" : ",", cpu->number, cpu->id[LEVEL_PACKAGE],
                cpu->numa_node, cpu->id[LEVEL_CACHE], cpu->id[LEVEL_CORE],
                cpu_efficiency(machine, cpu), cpu->capacity);
    fputs("\n  ],\n", out);
}

static void write_threads(FILE *out, const char *key, const struct preview_threads *list) {
    fprintf(out, ",\n  \"%s\": [", key);
    for (unsigned i = 0; i < list->count; i++) {
        if (i) fputs(", ", out);
        write_mask(out, list->threads[i].cpus);
    }
    fputc(']', out);
}

void write_json(FILE *out, const struct preview *preview) {
    const struct layout *layout = preview->layout;
    fprintf(out, "{\n  \"this_system\": %s,\n", truth(!layout->machine.foreign));
    write_counts(out, &layout->machine);
    write_kinds(out, &layout->machine);
    write_cpus(out, &layout->machine);
    fprintf(out, "  \"policy\": \"%s\",\n  \"places\": [",
            preview->policy ? preview->policy : "false");
    for (unsigned i = 0; i < layout->list.count; i++) {
        if (i) fputs(", ", out);
        write_mask(out, layout->list.places[i].cpus);
    }
    fputc(']', out);
    write_threads(out, "threads", &preview->outer);
    write_threads(out, "nested_threads", &preview->nested);
    fputs("\n}\n", out);
}
