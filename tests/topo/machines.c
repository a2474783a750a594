#include "machines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "topo/assign.h"

static struct machine discover_with(const char *variable, const char *value) {
    struct cpu_mask *allowed = affinity_of_process();
    setenv(variable, value, 1);
    struct machine machine = machine_discover(allowed, false);
    unsetenv(variable);
    free(allowed);
    CHECK(machine.foreign);
    return machine;
}

struct machine synthetic(const char *description) {
    return discover_with("HWLOC_SYNTHETIC", description);
}

hwloc_topology_t topology_of(const char *description) {
    hwloc_topology_t topology;
    CHECK(!hwloc_topology_init(&topology));
    CHECK(!hwloc_topology_set_synthetic(topology, description));
    CHECK(!hwloc_topology_load(topology));
    return topology;
}

static hwloc_bitmap_t bitmap_of(const char *cpus) {
    hwloc_bitmap_t bitmap = hwloc_bitmap_alloc();
    CHECK(!hwloc_bitmap_list_sscanf(bitmap, cpus));
    return bitmap;
}

void take_offline(hwloc_topology_t topology, const char *cpus) {
    hwloc_bitmap_t online = bitmap_of(cpus);
    hwloc_bitmap_not(online, online);
    CHECK(!hwloc_topology_restrict(topology, online, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS));
    hwloc_bitmap_free(online);
}

void add_kind(hwloc_topology_t topology, const char *cpus, const char *name, const char *value) {
    hwloc_bitmap_t bitmap = bitmap_of(cpus);
    struct hwloc_info_s info = {(char *)name, (char *)value};
    int efficiency = hwloc_cpukinds_get_nr(topology, 0);
    CHECK(!hwloc_cpukinds_register(topology, bitmap, efficiency, name != NULL, &info, 0));
    hwloc_bitmap_free(bitmap);
}

struct machine from_xml(hwloc_topology_t topology) {
    char path[64];
    int file = memfd_create("topology.xml", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK(!hwloc_topology_export_xml(topology, path, 0));
    hwloc_topology_destroy(topology);
    struct machine machine = discover_with("HWLOC_XMLFILE", path);
    close(file);
    return machine;
}

struct machine intel_hybrid(void) {
    hwloc_topology_t topology = topology_of("package:1 l3:1 core:6 pu:2");
    take_offline(topology, "5,7,9,11");
    add_kind(topology, "4,6,8,10", "CoreType", "IntelAtom");
    add_kind(topology, "0-3", "CoreType", "IntelCore");
    return from_xml(topology);
}

struct machine arm_hybrid(void) {
    hwloc_topology_t topology = topology_of("package:1 l3:2 core:4 pu:1");
    add_kind(topology, "0-1", "LinuxCapacity", "700");
    add_kind(topology, "4-5", "LinuxCapacity", "720");
    add_kind(topology, "2-3", "LinuxCapacity", "990");
    add_kind(topology, "6-7", "LinuxCapacity", "1024");
    return from_xml(topology);
}

struct layout layout_for(struct machine machine, const struct settings *values) {
    struct request request = request_read(values);
    request.options.quiet = true;
    struct layout layout = layout_build(&request, machine);
    request_free(&request);
    return layout;
}

static char words[4096];

static void add_word(const struct cpu_mask *cpus, bool first) {
    char *text = mask_text(cpus);
    size_t length = first ? 0 : strlen(words);
    snprintf(words + length, sizeof words - length, first ? "%s" : " %s", text);
    free(text);
}

const char *places_of(struct layout layout) {
    words[0] = '\0';
    for (unsigned i = 0; i < layout.list.count; i++) add_word(layout.list.places[i].cpus, i == 0);
    layout_free(&layout);
    return words;
}

const char *team_on(struct layout layout, enum bind_policy policy, unsigned size) {
    struct placement team[size];
    assign_places(&layout.list, &UNPLACED, policy, size, team);
    for (unsigned i = 0; i < size; i++) add_word(layout.list.places[team[i].place].cpus, i == 0);
    layout_free(&layout);
    return words;
}

const char *cpus_with(const struct machine *machine, enum level level, int id) {
    struct cpu pattern = {0};
    pattern.id[level] = id;
    struct cpu_mask *cpus = machine_object_mask(machine, &pattern, level);
    add_word(cpus, true);
    free(cpus);
    return words;
}

unsigned random_between(unsigned *seed, unsigned low, unsigned high) {
    return low + (unsigned)rand_r(seed) % (high - low + 1);
}

hwloc_topology_t random_topology(unsigned *seed) {
    enum { PACKAGES, NODES, CACHES, CORES, THREADS, LEVELS };
    static const unsigned most[LEVELS] = {3, 2, 2, 4, 2};
    unsigned counts[LEVELS], cpus = 1;
    for (unsigned i = 0; i < LEVELS; i++) cpus *= counts[i] = random_between(seed, 1, most[i]);
    char text[80];
    snprintf(text, sizeof text, "package:%u numa:%u l3:%u core:%u pu:%u", counts[PACKAGES],
             counts[NODES], counts[CACHES], counts[CORES], counts[THREADS]);
    hwloc_topology_t topology = topology_of(text);
    if (cpus > counts[THREADS] && random_between(seed, 0, 2) == 0) {
        unsigned slow = random_between(seed, 1, cpus / counts[THREADS] - 1) * counts[THREADS];
        snprintf(text, sizeof text, "0-%u", slow - 1);
        add_kind(topology, text, "LinuxCapacity", "500");
        snprintf(text, sizeof text, "%u-%u", slow, cpus - 1);
        add_kind(topology, text, "LinuxCapacity", "1024");
    }
    for (unsigned left = random_between(seed, 0, cpus / 3); left; left--) {
        snprintf(text, sizeof text, "%u", random_between(seed, 0, cpus - 1));
        take_offline(topology, text);
    }
    return topology;
}
