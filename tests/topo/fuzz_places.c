// libFuzzer: any text in each placement setting, carried out on a small hybrid machine.
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "topo/assign.h"
#include "topo/layout.h"

enum { CPUS = 12, TEAM_SIZE = 5 };

// Two packages of three cores with two threads each. The last core of each package is slow.
static struct machine make_machine(void) {
    struct cpu_mask *cpus = mask_create(CPUS);
    for (unsigned i = 0; i < CPUS; i++) mask_add(cpus, i);
    struct machine machine = machine_flat(cpus);
    free(cpus);
    machine.foreign = true;
    machine.num_kinds = 2;
    for (int i = 0; i < CPUS; i++) {
        int *id = machine.cpus[i].id;
        id[LEVEL_PACKAGE] = id[LEVEL_DIE] = id[LEVEL_NUMA] = id[LEVEL_CACHE] = i / 6;
        id[LEVEL_CLUSTER] = id[LEVEL_CORE] = i / 2;
        machine.cpus[i].tier = id[LEVEL_TYPE] = id[LEVEL_KIND] = i % 6 >= 4;
    }
    return machine;
}

static void carry_out(const struct settings *values) {
    struct request request = request_read(values);
    struct layout layout = layout_build(&request, make_machine());
    if (!layout.num_usable_cpus || layout.num_usable_cpus > CPUS) abort();
    for (enum bind_policy policy = BIND_TRUE; policy <= BIND_SPREAD && layout.list.count;
         policy++) {
        struct placement outer[TEAM_SIZE], inner[TEAM_SIZE];
        assign_places(&layout.list, &UNPLACED, policy, TEAM_SIZE, outer);
        assign_places(&layout.list, &outer[TEAM_SIZE - 1], policy, TEAM_SIZE, inner);
        for (unsigned i = 0; i < TEAM_SIZE; i++)
            if (!mask_count(layout.list.places[inner[i].place].cpus)) abort();
    }
    layout_free(&layout);
    request_free(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    warnings_enable(false);
    carry_out(&(struct settings){.bind = {BIND_TRUE}, .places = text});
    carry_out(&(struct settings){.bind = {BIND_TRUE}, .kmp_affinity = text});
    carry_out(&(struct settings){.bind = {BIND_TRUE}, .cpu_affinity = text});
    carry_out(&(struct settings){.bind = {BIND_TRUE}, .hw_subset = text, .bind_given = true});
    free(text);
    return 0;
}
