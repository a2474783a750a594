// What OMP_PLACES, KMP_AFFINITY, GOMP_CPU_AFFINITY and KMP_HW_SUBSET ask for, on any machine.
#pragma once

#include "config/settings.h"
#include "topo/machine.h"

enum {
    MAX_PLACES = 8192,      // Written in one list.
    MAX_CPU_NUMBER = 16383, // Written in a list.
    MAX_SUBSET_ITEMS = 16,
};

struct mask_list {
    struct cpu_mask **masks;
    unsigned count;
};

enum list_form {
    LIST_UNSET,
    LIST_ABSTRACT,   // One place for each object at `level`.
    LIST_EXPLICIT,   // The places in `written`.
    LIST_PER_THREAD, // The same, given to threads in turn.
    LIST_COMPACT,    // This and those below have one place for each hardware thread.
    LIST_SCATTER,
    LIST_BALANCED,
};

struct list_request {
    const char *setting; // The name of the one that asked.
    enum list_form form;
    enum level level; // A place holds whole objects of this level.
    struct core_filter filter;
    unsigned max_places; // 0 for all.
    unsigned permute, offset;
    bool offset_in_cores; // Otherwise in hardware threads.
    struct mask_list written;
};

// Takes `count` objects (0 for all) of a level, after `offset`, from each object above.
struct subset_item {
    enum level level;
    unsigned count, offset;
    struct core_filter filter;
};

struct subset_request {
    struct subset_item items[MAX_SUBSET_ITEMS];
    unsigned num_items;
    bool absolute; // Counts are not per package and per core unless the items name those.
};

// The modifiers of KMP_AFFINITY.
struct affinity_options {
    bool verbose, quiet, whole_machine, reset, disabled;
};

struct request {
    struct list_request list;
    struct subset_request subset;
    struct affinity_options options;
    bool bind;       // Threads may be bound.
    bool bind_given; // OMP_PROC_BIND says so: without a list, cores are the places.
};

// Parses the four settings. One with a fault gets a warning and counts as unset.
struct request request_read(const struct settings *values);
void request_free(struct request *request);
