#include "cli/topo/tree.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "cli/command.h"

struct builder {
    const struct preview *preview;
    const struct machine *machine;
    enum level nesting[TREE_LEVELS];
    struct cpu_mask *shown; // The numbers of the threads that some node already has.
};

static char *cache_label(struct cache cache) {
    if (cache.kilobytes % 1024) return format_text("L%u %u KB", cache.depth, cache.kilobytes);
    return format_text("L%u %u MB", cache.depth, cache.kilobytes / 1024);
}

// NULL for a level that only stands in for one that the machine lacks.
static char *object_label(const struct machine *machine, const struct cpu *cpu, enum level level) {
    switch (level) {
    case LEVEL_MACHINE: return format_text("Machine");
    case LEVEL_PACKAGE: return format_text("Package %d", cpu->id[level]);
    case LEVEL_DIE:
        if (machine_count(machine, level) == machine_count(machine, LEVEL_PACKAGE)) return NULL;
        return format_text("Die %d", cpu->id[level]);
    case LEVEL_NUMA: return format_text("NUMA node %u", cpu->numa_node);
    case LEVEL_CACHE: return cpu->last_cache.depth ? cache_label(cpu->last_cache) : NULL;
    case LEVEL_CLUSTER:
        if (!cpu->cluster_cache.depth || cpu->last_cache.depth == 2) return NULL;
        return cache_label(cpu->cluster_cache);
    default: return format_text("Core %d", cpu->id[level]);
    }
}

static void extend_label(struct node *node, char *part) {
    if (!part) return;
    char *label = node->label ? format_text("%s + %s", node->label, part) : format_text("%s", part);
    free(node->label);
    free(part);
    node->label = label;
}

// How many of the CPUs are in the same object as the first.
static unsigned run_length(const struct cpu *cpus, unsigned count, enum level level) {
    unsigned length = 1;
    while (length < count && cpus[length].id[level] == cpus->id[level]) length++;
    return length;
}

// Children are built first, so a thread goes to the smallest node that has all its CPUs.
static char *claim_threads(struct builder *builder, const struct node *node) {
    const struct preview_threads *team = &builder->preview->outer;
    struct cpu_mask *claimed = mask_create(team->count);
    for (unsigned thread = 0; thread < team->count && builder->preview->policy; thread++) {
        const struct cpu_mask *cpus = team->threads[thread].cpus;
        unsigned inside = 0;
        for (unsigned i = 0; i < node->num_cpus; i++)
            inside += mask_has(cpus, node->cpus[i].number);
        if (!inside || inside != mask_count(cpus) || mask_has(builder->shown, thread)) continue;
        mask_add(builder->shown, thread);
        mask_add(claimed, thread);
    }
    char *text = mask_text(claimed);
    free(claimed);
    return text;
}

static struct node build_node(struct builder *builder, const struct cpu *cpus, unsigned count,
                              unsigned depth) {
    struct node node = {.cpus = cpus, .num_cpus = count};
    enum level level = builder->nesting[depth];
    for (; level != LEVEL_THREAD && run_length(cpus, count, level) == count;
         level = builder->nesting[++depth])
        extend_label(&node, object_label(builder->machine, cpus, level));
    if (!node.label) node.label = format_text("Group");
    for (unsigned first = 0, length; first < count && level != LEVEL_THREAD; first += length) {
        length = run_length(cpus + first, count - first, level);
        node.children = reallocate(node.children, node.num_children + 1, sizeof node, "the tree");
        node.children[node.num_children++] = build_node(builder, cpus + first, length, depth);
    }
    node.threads = claim_threads(builder, &node);
    return node;
}

struct node tree_build(const struct preview *preview) {
    const struct machine *machine = &preview->layout->machine;
    struct builder builder = {preview, machine, .shown = mask_create(preview->outer.count)};
    machine_nesting(machine, builder.nesting);
    struct node root = build_node(&builder, machine->cpus, machine->num_cpus, 0);
    free(builder.shown);
    return root;
}

void tree_free(struct node *node) {
    for (unsigned i = 0; i < node->num_children; i++) tree_free(&node->children[i]);
    free(node->children);
    free(node->label);
    free(node->threads);
}
