// Where the threads of a team go. Nothing here loads the topology unless binding is asked for.
#pragma once

#include "config/settings.h"
#include "os/threads.h"

// A thread's position in the machine. An id is -1 when its place spans several of that level.
struct location {
    int package, numa, cache, core;
    int cluster;       // The cores that share a level 2 cache.
    unsigned kind;     // 0 is the fastest kind of core.
    unsigned capacity; // Relative speed, never 0; 1024 is the fastest core, not shared.
};

struct placement {
    int place;                  // -1 when unbound.
    unsigned partition_first;   // The place partition: consecutive places.
    unsigned partition_size;    // 0 until placed: the whole list.
    unsigned enclosing_threads; // In its team times those around it: the step of a nested team.
    struct location location;
};

#define UNPLACED ((struct placement){.place = -1})

// Places a team of `size` whose primary thread is at `*primary` (UNPLACED for an initial thread
// not yet bound). Returns false, and leaves `team` alone, when threads are not to be bound.
bool placement_assign(const struct placement *primary, enum bind_policy policy, unsigned size,
                      struct placement team[]);

// Binds the calling thread to a place, or with -1 gives it back the process's original CPUs.
// It is safe in the child of a fork.
void placement_bind(int place);

// KMP_AFFINITY=reset: an initial thread is bound only while it is in a region.
bool placement_resets(void);

// Binds another thread, which has yet to bind itself, to a place. It may fail silently.
void placement_send(os_thread thread, int place);

// Whether the topology has been read already.
bool placement_knows_machine(void);

// Whether the process has several last-level caches or NUMA nodes. This reads the topology.
bool placement_has_domains(void);

// After that: the cache, node and package of a CPU. They are -1 for a CPU that is not known.
struct location placement_locate(int cpu);

// Whether threads are bound on a machine that has both performance and efficiency cores.
bool placement_is_hybrid(void);

// The CPUs available to the program, as omp_get_num_procs reports them: the calling thread's mask,
// or the process's original one if Heddle has bound threads.
unsigned placement_num_cpus(void);

// The team size when nothing sets one: the CPUs, less those outside KMP_HW_SUBSET and the places,
// and at most the quota.
unsigned placement_default_team_size(void);
