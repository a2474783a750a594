#include "topo/report.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "os/process.h"
#include "os/threads.h"

static const char *plural(unsigned count) { return count == 1 ? "" : "s"; }

struct phrase report_counts(const struct machine *machine) {
    static const struct {
        enum level level;
        const char *noun;
    } parts[] = {{LEVEL_PACKAGE, "package"},
                 {LEVEL_NUMA, "NUMA node"},
                 {LEVEL_CACHE, "last-level cache"},
                 {LEVEL_CORE, "core"},
                 {LEVEL_THREAD, "CPU"}};
    struct phrase phrase;
    size_t length = 0;
    for (unsigned i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].level == LEVEL_CACHE && !machine->cpus->last_cache.depth) continue;
        unsigned count = machine_count(machine, parts[i].level);
        length += snprintf(phrase.text + length, sizeof phrase.text - length, "%s%u %s%s",
                           i ? ", " : "", count, parts[i].noun, plural(count));
    }
    return phrase;
}

const char *core_type_name(enum core_type type) {
    return type == CORE_PERFORMANCE ? "performance" : "efficiency";
}

static const char *intel_name(const struct machine *machine, enum core_type type) {
    if (!machine->has_intel_types) return "";
    return type == CORE_PERFORMANCE ? " (intel_core)" : " (intel_atom)";
}

static void report_cores(const struct machine *machine) {
    for (enum core_type type = CORE_PERFORMANCE; type < CORE_TYPES; type++) {
        unsigned count = machine_count_cores(machine, (struct core_filter){BY_TYPE, (int)type});
        if (count)
            inform("affinity: %u %s core%s%s", count, core_type_name(type), plural(count),
                   intel_name(machine, type));
    }
    for (int efficiency = (int)machine->num_kinds - 1; efficiency >= 0; efficiency--) {
        unsigned count =
            machine_count_cores(machine, (struct core_filter){BY_EFFICIENCY, efficiency});
        if (count && machine->num_kinds > 1)
            inform("affinity: %u core%s of kind eff%d", count, plural(count), efficiency);
    }
}

static void report_cpu(const struct machine *machine, const struct cpu *cpu) {
    inform("affinity: CPU %u: package %d, NUMA node %u, cache %d, core %d, %s%s, eff%d, "
           "capacity %u",
           cpu->number, cpu->id[LEVEL_PACKAGE], cpu->numa_node, cpu->id[LEVEL_CACHE],
           cpu->id[LEVEL_CORE], core_type_name(cpu->id[LEVEL_TYPE]),
           intel_name(machine, cpu->id[LEVEL_TYPE]), cpu_efficiency(machine, cpu), cpu->capacity);
}

void report_layout(const struct layout *layout) {
    const struct machine *machine = &layout->machine;
    inform("affinity: %s", report_counts(machine).text);
    report_cores(machine);
    for (unsigned i = 0; i < machine->num_cpus; i++) report_cpu(machine, &machine->cpus[i]);
    for (unsigned i = 0; i < layout->list.count; i++) {
        char *text = mask_text(layout->list.places[i].cpus);
        inform("affinity: place %u from %s: CPUs %s", i, layout->list_setting, text);
        free(text);
    }
    if (machine->foreign)
        inform("affinity: this topology is not the running system's, so no thread is bound");
    else if (!layout->list.count)
        inform("affinity: threads are not bound");
}

void report_binding(const struct layout *layout, int place) {
    char *text = mask_text(layout->list.places[place].cpus);
    inform("affinity: pid %d tid %d %s to place %d: CPUs %s", os_process_id(), os_thread_id(),
           layout->machine.foreign ? "would be bound" : "bound", place, text);
    free(text);
}
