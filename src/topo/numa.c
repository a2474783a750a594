#include "topo/numa.h"

#include <stdlib.h>

#include "base/atomic.h"
#include "os/memory.h"
#include "os/threads.h"
#include "topo/layout.h"

// The allowed nodes that are next to the process's CPUs, which leaves out those of devices and
// memory expanders. With one allowed node there is no choice, and the topology is not loaded.
static struct cpu_mask *find_nodes(void) {
    struct cpu_mask *allowed = memory_nodes_allowed();
    if (mask_count(allowed) < 2) return allowed;
    const struct machine *machine = &layout_get()->machine;
    struct cpu_mask *nodes = mask_create(mask_limit(allowed));
    for (unsigned i = 0; i < machine->num_cpus && !machine->foreign; i++)
        if (mask_has(allowed, machine->cpus[i].numa_node))
            mask_add(nodes, machine->cpus[i].numa_node);
    free(allowed);
    return nodes;
}

static const struct cpu_mask *get_nodes(void) {
    static _Atomic(struct cpu_mask *) known; // Written by the first thread to find them.
    struct cpu_mask *nodes = load_acquire(&known);
    if (nodes) return nodes;
    struct cpu_mask *found = find_nodes();
    if (cas_acq_rel(&known, &nodes, found)) return found;
    free(found);
    return nodes;
}

unsigned numa_node_count(void) { return max_u64(mask_count(get_nodes()), 1); }

static void partition_in_blocks(char *start, size_t size, const struct cpu_mask *nodes) {
    size_t page = os_page_size(), pages = align_up(size, page) / page, done = 0;
    unsigned count = mask_count(nodes), block = 0;
    FOR_EACH_CPU(node, nodes) {
        size_t end = pages * ++block / count;
        if (end > done) memory_prefer_node(start + done * page, (end - done) * page, node);
        done = end;
    }
}

void numa_partition(void *start, size_t size, enum numa_partition partition) {
    if (numa_node_count() < 2) return;
    int node = os_current_node();
    if (partition == NUMA_BLOCKED)
        partition_in_blocks(start, size, get_nodes());
    else if (partition == NUMA_INTERLEAVED)
        memory_interleave(start, size, get_nodes());
    else if (node >= 0)
        memory_prefer_node(start, size, node);
}
