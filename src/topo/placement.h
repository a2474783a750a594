// Where the threads of a team go. Nothing here loads the topology unless binding is asked for.
#pragma once

#include "config/settings.h"

// A thread's position in the machine. An id is -1 when its place spans several of that level.
struct location {
    int package, numa, cache, core;
    unsigned kind;     // 0 is the fastest kind of core.
    unsigned capacity; // Relative speed; 1024 is the fastest.
};

struct placement {
    int place;                // -1 when unbound.
    unsigned partition_first; // The place partition, which may wrap around the place list.
    unsigned partition_size;  // 0 until placed: the whole list.
    struct location location;
};

#define UNPLACED ((struct placement){.place = -1})

// Places a team of `size` whose primary thread is at `*primary` (UNPLACED for an initial thread that
// has not been bound). Returns false, and leaves `team` alone, when threads are not to be bound.
bool placement_assign(const struct placement *primary, enum bind_policy policy, unsigned size,
                      struct placement team[]);

// Binds the calling thread to a place, or with -1 gives it back the process's original CPUs.
// It is safe in the child of a fork.
void placement_bind(int place);

// Writes the other `size - 1` thread numbers to `order`, nearest to `thread` first.
void placement_neighbours(const struct placement team[], unsigned size, unsigned thread,
                          uint16_t order[]);

// The CPUs available to the program, as omp_get_num_procs reports them: the calling thread's mask,
// or the process's original one if Heddle has bound threads.
unsigned placement_num_cpus(void);

// The team size when nothing sets one: the CPUs, less what KMP_HW_SUBSET or a quota takes away.
unsigned placement_default_team_size(void);
