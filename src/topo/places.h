// What a program may ask about places and CPUs. With nothing that asks for binding there are no
// places, and none of this loads the topology.
#pragma once

#include "topo/placement.h"

unsigned places_count(void);

// The CPUs of a place, in ascending order. A place that does not exist has none.
unsigned place_num_cpus(int place);
void place_cpu_ids(int place, int ids[]);

// The place of a thread as omp_get_place_num reports it: -1 when threads are not bound, and for an
// UNPLACED initial thread the place that it takes at its first region.
int placement_place(const struct placement *thread);

// The number of places in a thread's partition, and their place numbers.
unsigned partition_num_places(const struct placement *thread);
void partition_place_nums(const struct placement *thread, int places[]);

// The CPUs on which the calling thread may run, as "0-3,8". Release it with free().
char *thread_cpu_list(const struct placement *thread);

// libomp's kmp_*affinity* routines, with their results. A mask is released with free().
// Under KMP_AFFINITY=disabled the limit is 0 and those that return an int return -1.
struct cpu_mask;
unsigned user_mask_limit(void); // One more than the highest CPU number.
struct cpu_mask *user_mask_create(void);
int user_mask_add(struct cpu_mask *mask, int cpu);    // 0; -1 past the limit; -2 if not available.
int user_mask_remove(struct cpu_mask *mask, int cpu); // The same.
int user_mask_has(const struct cpu_mask *mask, int cpu); // 1 or 0; -1 past the limit.
int user_mask_read(struct cpu_mask *mask);       // Fills it from the calling thread; 0 or an errno.
int user_mask_bind(const struct cpu_mask *mask); // Binds the calling thread; 0 or an errno.
int user_mask_bind_initial(void);                // To the CPUs with which the process began.

// The values of an allocator's partition trait that say where pages go.
enum numa_partition { NUMA_NEAREST, NUMA_BLOCKED, NUMA_INTERLEAVED };

// The NUMA nodes from which the process may take memory; with 1, partitioning does nothing.
unsigned numa_node_count(void);

// Sets where the untouched pages of a page-aligned block will be. A refusal leaves them to the
// system's own policy.
void numa_partition(void *start, size_t size, enum numa_partition partition);
