// Where the pages of a partitioned allocation go.
#pragma once

#include <stddef.h>

// The values of an allocator's partition trait that say where pages go.
enum numa_partition { NUMA_NEAREST, NUMA_BLOCKED, NUMA_INTERLEAVED };

// The NUMA nodes from which the process may take memory; with 1, partitioning does nothing.
unsigned numa_node_count(void);

// Sets where the untouched pages of a page-aligned block will be. A refusal leaves them to the
// system's own policy.
void numa_partition(void *start, size_t size, enum numa_partition partition);
