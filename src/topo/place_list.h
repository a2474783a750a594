// The place list: a request carried out on a machine.
#pragma once

#include "topo/placement.h"
#include "topo/request.h"

struct place {
    struct cpu_mask *cpus; // Never empty.
    struct location location;
    unsigned seats;   // The threads that it takes before the list counts as full.
    unsigned sibling; // Which hardware thread of its core the first seat is.
    bool smt;         // That core has several.
};

struct place_list {
    struct place *places;
    unsigned count;
    enum list_form form;
    bool hybrid;
};

// The list is empty when nothing matches. CPUs that are written but missing are dropped with a
// warning, unless `quiet`.
struct place_list place_list_build(const struct list_request *request,
                                   const struct machine *machine, bool quiet);
void place_list_free(struct place_list *list);
