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
