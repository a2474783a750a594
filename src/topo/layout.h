// The machine and the place list of this process: built once, on demand, and then constant.
#pragma once

#include "topo/place_list.h"

struct layout {
    struct machine machine;        // Within KMP_HW_SUBSET.
    struct place_list list;        // Empty when threads are not bound.
    const char *list_setting;      // The name of the setting that gave the list.
    unsigned num_usable_cpus;      // Those in some place; without places, the machine's.
    bool verbose, resets;          // The modifiers `verbose` and `reset` of KMP_AFFINITY.
    struct cpu_mask *initial_cpus; // The process's before any binding; all of a foreign machine.
};

// Carries out a request. The layout takes over `machine`.
struct layout layout_build(const struct request *request, struct machine machine);
void layout_free(struct layout *layout);

// The process's layout; NULL, with hwloc not loaded, when no setting calls for one.
const struct layout *layout_if_wanted(void);

// The process's layout, wanted or not.
const struct layout *layout_get(void);

// NULL unless it has been built. It takes no lock, and so is safe in the child of a fork.
const struct layout *layout_if_built(void);

// KMP_AFFINITY=disabled.
bool layout_disabled(void);
