// The machine and the threads, for a terminal.
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/topo/tree.h"
#include "topo/report.h"

static void write_core(FILE *out, const struct machine *machine, const struct node *core) {
    fputs(core->num_cpus == 1 ? ": CPU " : ": CPUs ", out);
    for (unsigned i = 0; i < core->num_cpus; i++)
        fprintf(out, i ? ",%u" : "%u", core->cpus[i].number);
    if (machine->num_kinds > 1)
        fprintf(out, " [%s, eff%d]", core_type_name(core->cpus->id[LEVEL_TYPE]),
                cpu_efficiency(machine, core->cpus));
}

static void write_node(FILE *out, const struct machine *machine, const struct node *node,
                       const char *indent) {
    fputs(node->label, out);
    if (!node->num_children) write_core(out, machine, node);
    if (*node->threads)
        fprintf(out, "  <- thread%s %s", strpbrk(node->threads, ",-") ? "s" : "", node->threads);
    fputc('\n', out);
    for (unsigned i = 0; i < node->num_children; i++) {
        bool last = i + 1 == node->num_children;
        char *deeper = format_text("%s%s", indent, last ? "   " : "│  ");
        fprintf(out, "%s%s", indent, last ? "└─ " : "├─ ");
        write_node(out, machine, &node->children[i], deeper);
        free(deeper);
    }
}

static void write_threads(FILE *out, const struct preview_threads *list) {
    fprintf(out, "  %-8s %-6s %-10s %s\n", "thread", "place", "partition", "CPUs");
    for (unsigned i = 0; i < list->count; i++) {
        const struct preview_thread *thread = &list->threads[i];
        unsigned first = thread->placement.partition_first, size = thread->placement.partition_size;
        char *partition = format_text(size > 1 ? "%u-%u" : "%u", first, first + size - 1);
        char *cpus = mask_text(thread->cpus);
        fprintf(out, "  %-8s %-6d %-10s %s\n", thread->name, thread->placement.place, partition,
                cpus);
        free(cpus);
        free(partition);
    }
}

void write_text(FILE *out, const struct preview *preview) {
    const struct machine *machine = &preview->layout->machine;
    fprintf(out, "%s\n", report_counts(machine).text);
    if (machine_is_hybrid(machine))
        fprintf(out, "Hybrid: %u performance and %u efficiency cores\n",
                machine_count_cores(machine, (struct core_filter){BY_TYPE, CORE_PERFORMANCE}),
                machine_count_cores(machine, (struct core_filter){BY_TYPE, CORE_EFFICIENCY}));
    if (machine->foreign)
        fputs("This is not the running system, so no thread is really bound\n", out);
    fputc('\n', out);

    struct node root = tree_build(preview);
    write_node(out, machine, &root, "");
    tree_free(&root);

    char *summary = preview_summary(preview);
    fprintf(out, "\n%s\n", summary);
    free(summary);
    if (!preview->policy) return;
    write_threads(out, &preview->outer);
    if (!preview->nested.count) return;
    fprintf(out, "\n%u threads in nested teams\n", preview->nested.count);
    write_threads(out, &preview->nested);
}
