// The functions of hwloc, found when they are first needed: the runtime does not link to it.
#pragma once

#include <hwloc.h>
#include <stdbool.h>

// Every release of hwloc 2 has the first group. Kinds of cores came with 2.4.
#define HWLOC_REQUIRED(X)                                                                          \
    X(topology_init)                                                                               \
    X(topology_set_flags)                                                                          \
    X(topology_load)                                                                               \
    X(topology_is_thissystem)                                                                      \
    X(topology_destroy)                                                                            \
    X(get_type_depth)                                                                              \
    X(get_obj_by_depth)
#define HWLOC_OPTIONAL(X) X(cpukinds_get_nr) X(cpukinds_get_info) X(cpukinds_get_by_cpuset)

struct hwloc_library {
#define DECLARE(name) __typeof__(hwloc_##name) *(name);
    HWLOC_REQUIRED(DECLARE)
    HWLOC_OPTIONAL(DECLARE)
#undef DECLARE
};

// Takes all functions from one copy of hwloc 2, which then stays loaded.
bool hwloc_library_open(struct hwloc_library *library);
