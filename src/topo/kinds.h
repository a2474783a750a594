// Turns what the system says about each kind of core into a speed and a type.
#pragma once

#include "topo/machine.h"

struct kind {
    // What hwloc reports; 0 when it does not.
    enum { NO_INTEL_TYPE, INTEL_CORE, INTEL_ATOM } intel_type;
    unsigned kernel_capacity, megahertz;
    bool ranked; // hwloc knows its order among the kinds.

    // What kinds_classify concludes.
    unsigned capacity, tier;
    enum core_type type;
};

// `kinds` has the fastest first, and at least one.
void kinds_classify(struct kind kinds[], unsigned count);
