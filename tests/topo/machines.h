// Machines that the tests describe or generate, and layouts on them.
#pragma once

#include <hwloc.h>

#include "check.h"
#include "topo/layout.h"

// From one of hwloc's synthetic descriptions.
struct machine synthetic(const char *description);

// A topology to change with the next two functions, and then to pass to from_xml.
hwloc_topology_t topology_of(const char *description);
void take_offline(hwloc_topology_t topology, const char *cpus);
// Kinds are added slowest first. `name` and `value` are one of hwloc's infos, or NULL.
void add_kind(hwloc_topology_t topology, const char *cpus, const char *name, const char *value);

// Writes the topology as XML, destroys it, and lets the runtime read the file.
struct machine from_xml(hwloc_topology_t topology);

// Two performance cores with two threads each (CPUs 0-3), and four efficiency cores (4, 6, 8, 10).
struct machine intel_hybrid(void);

// Slow cores 0-1 and 4-5, and fast cores 2-3 and 6-7, of four kinds.
struct machine arm_hybrid(void);

// The layout for settings given by their fields, as in LAYOUT(machine, .places = "cores").
#define LAYOUT(machine, ...)                                                                       \
    layout_for(machine, &(struct settings){.bind = {BIND_TRUE}, __VA_ARGS__})
struct layout layout_for(struct machine machine, const struct settings *values);

// The CPUs of each place, or of each thread of an outermost team, as "0-1 2-3". These free the
// layout, and their result lasts until the next call.
const char *places_of(struct layout layout);
const char *team_on(struct layout layout, enum bind_policy policy, unsigned size);

// The CPUs that have `id` at a level, as "0-3".
const char *cpus_with(const struct machine *machine, enum level level, int id);

// From `low` to `high`, both included.
unsigned random_between(unsigned *seed, unsigned low, unsigned high);

// Up to 96 CPUs with some offline, and at times two kinds of cores.
hwloc_topology_t random_topology(unsigned *seed);
