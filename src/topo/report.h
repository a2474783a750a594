// The machine and the places in words, for KMP_AFFINITY=verbose and `heddle topo`.
#pragma once

#include "config/text.h"
#include "topo/layout.h"

// "2 packages, 2 NUMA nodes, 4 last-level caches, 16 cores, 32 CPUs"
struct phrase report_counts(const struct machine *machine);

// "performance" or "efficiency".
const char *core_type_name(enum core_type type);

// Prints the counts, the cores of each type and kind, each CPU and each place.
void report_layout(const struct layout *layout);

// Prints that the calling thread has moved to a place.
void report_binding(const struct layout *layout, int place);
