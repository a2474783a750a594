// A model, not a measurement: the cache-line transfers on the critical path of one barrier, for the
// parent tables that the runtime builds.
//
//     barrier-model [--radices] [MACHINE...]
//
// A machine is an hwloc XML file or a synthetic description. --radices compares every radix of
// every shape, which is how the defaults in src/sync/shape.c are chosen.
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "sync/shape.h"
#include "topo/assign.h"

struct costs {
    double transfer[DISTANCES];
    double queued; // The share of its time that a transfer adds when it waits behind another.
};

// Every transfer counts as one, and none overlap.
static const struct costs counted = {{1, 1, 1, 1, 1, 1}, 1};

// Assumed times, in transfers within a last-level cache. Queued transfers mostly overlap.
static const struct costs weighted = {{[DISTANCE_CORE] = 0.25,
                                       [DISTANCE_CLUSTER] = 1,
                                       [DISTANCE_CACHE] = 1,
                                       [DISTANCE_NUMA] = 3,
                                       [DISTANCE_PACKAGE] = 3,
                                       [DISTANCE_MACHINE] = 6},
                                      0.25};

static const unsigned team_sizes[] = {12, 16, 32, 64, 128, 192, 384, 768};
static const unsigned radices[] = {2, 3, 4, 6, 8, 16};
static const char *const form_names[] = {"auto", "linear", "tree", "hypercube", "hierarchical"};
enum { FORMS = COUNT_OF(form_names), UNBOUND_SAMPLES = 16 };

struct team {
    struct placement *threads;
    unsigned size;
    bool bound; // Otherwise the runtime does not know where the threads are.
};

static double later(double a, double b) { return a > b ? a : b; }

static double transfer(const struct team *team, const struct costs *costs, unsigned a, unsigned b) {
    return costs->transfer[placement_distance(&team->threads[a], &team->threads[b])];
}

// All threads arrive at time 0. A child takes its flag's line to write it, and the parent fetches
// its children's lines in turn. Returns when the root has heard from everyone.
static double gather(const struct team *team, const uint16_t parent[], const struct costs *costs,
                     unsigned thread) {
    double time = 0;
    for (unsigned child = thread + 1; child < team->size; child++) {
        if (parent[child] != thread) continue;
        double cost = transfer(team, costs, thread, child);
        time = later(gather(team, parent, costs, child) + 2 * cost, time + costs->queued * cost);
    }
    return time;
}

// A parent takes its release line from all its children at once, and they fetch it in turn.
// Returns how long after `thread` its last descendant is released.
static double release(const struct team *team, const uint16_t parent[], const struct costs *costs,
                      unsigned thread) {
    double written = 0, fetched = 0, last = 0;
    for (unsigned child = thread + 1; child < team->size; child++)
        if (parent[child] == thread) written = later(written, transfer(team, costs, thread, child));
    for (unsigned child = thread + 1; child < team->size; child++) {
        if (parent[child] != thread) continue;
        double cost = transfer(team, costs, thread, child);
        fetched = later(written + cost, fetched + costs->queued * cost);
        last = later(last, fetched + release(team, parent, costs, child));
    }
    return last;
}

struct figures {
    double transfers, time;
};

// With a radix of 0, the shape that the runtime builds when asked for `form`.
static struct figures model(const struct team *team, enum barrier_shape form, unsigned radix) {
    const struct placement *known = team->bound ? team->threads : NULL;
    uint16_t *parent = allocate_zeroed(team->size, sizeof *parent, "a barrier");
    struct shape shape =
        radix ? (struct shape){form, radix} : shape_choose(form, team->size, known);
    shape_build(shape, team->size, known, parent);
    struct figures figures = {
        gather(team, parent, &counted, 0) + release(team, parent, &counted, 0),
        gather(team, parent, &weighted, 0) + release(team, parent, &weighted, 0)};
    free(parent);
    return figures;
}

static void shuffle(struct placement threads[], unsigned count, unsigned *seed) {
    for (unsigned i = count; i > 1; i--) {
        unsigned other = rand_r(seed) % i;
        struct placement last = threads[i - 1];
        threads[i - 1] = threads[other];
        threads[other] = last;
    }
}

// The threads of an unbound team lie in any order, so its figures are the mean of several.
static struct figures mean(const struct team *team, enum barrier_shape form, unsigned radix) {
    if (team->bound) return model(team, form, radix);
    struct figures sum = {0};
    struct team sample = *team;
    sample.threads = allocate_zeroed(team->size, sizeof *sample.threads, "a team");
    memcpy(sample.threads, team->threads, team->size * sizeof *sample.threads);
    for (unsigned i = 0, seed = 1; i < UNBOUND_SAMPLES; i++) {
        shuffle(sample.threads, sample.size, &seed);
        struct figures figures = model(&sample, form, radix);
        sum.transfers += figures.transfers / UNBOUND_SAMPLES;
        sum.time += figures.time / UNBOUND_SAMPLES;
    }
    free(sample.threads);
    return sum;
}

static void print_defaults(const struct team *team, const char *policy) {
    printf("%7u %-8s", team->size, policy);
    for (enum barrier_shape form = SHAPE_AUTO; form <= SHAPE_HIERARCHICAL; form++) {
        struct figures figures = mean(team, form, 0);
        printf(" %6.0f / %5.1f", figures.transfers, figures.time);
    }
    putchar('\n');
}

// For unbound and bound teams: the sums of each candidate's figures over the best candidate's.
static struct figures regrets[2][FORMS][COUNT_OF(radices)];
static unsigned num_teams[2];

// The automatic and the linear form have one candidate, and the others one for each radix.
static unsigned count_candidates(enum barrier_shape form) {
    return form < SHAPE_TREE ? 1 : COUNT_OF(radices);
}

static void add_regrets(const struct team *team) {
    struct figures all[FORMS][COUNT_OF(radices)], best = {DBL_MAX, DBL_MAX};
    for (enum barrier_shape form = SHAPE_AUTO; form <= SHAPE_HIERARCHICAL; form++)
        for (unsigned i = 0; i < count_candidates(form); i++) {
            all[form][i] = mean(team, form, form < SHAPE_TREE ? 0 : radices[i]);
            if (all[form][i].transfers < best.transfers) best.transfers = all[form][i].transfers;
            if (all[form][i].time < best.time) best.time = all[form][i].time;
        }
    for (enum barrier_shape form = SHAPE_AUTO; form <= SHAPE_HIERARCHICAL; form++)
        for (unsigned i = 0; i < count_candidates(form); i++) {
            regrets[team->bound][form][i].transfers += all[form][i].transfers / best.transfers;
            regrets[team->bound][form][i].time += all[form][i].time / best.time;
        }
    num_teams[team->bound]++;
}

static void print_regrets(bool bound) {
    printf("\n%s teams (%u), mean ratio to the best choice for each team\n%-13s",
           bound ? "Bound" : "Unbound", num_teams[bound], "radix");
    for (unsigned i = 0; i < COUNT_OF(radices); i++) printf(" %12u", radices[i]);
    enum barrier_shape last = bound ? SHAPE_HIERARCHICAL : SHAPE_HYPERCUBE;
    for (enum barrier_shape form = SHAPE_AUTO; form <= last; form++) {
        printf("\n%-13s", form_names[form]);
        for (unsigned i = 0; i < count_candidates(form); i++)
            printf("  %4.2f / %4.2f", regrets[bound][form][i].transfers / num_teams[bound],
                   regrets[bound][form][i].time / num_teams[bound]);
    }
    putchar('\n');
}

static void study_size(const struct place_list *list, unsigned size, bool compare_radices) {
    static const struct {
        const char *name;
        enum bind_policy policy;
        bool bound;
    } policies[] = {{"close", BIND_CLOSE, true},
                    {"spread", BIND_SPREAD, true},
                    {"unbound", BIND_SPREAD, false}};
    for (unsigned i = 0; i < COUNT_OF(policies); i++) {
        if (size == list->count && policies[i].bound && i > 0) continue; // The same as close.
        struct team team = {allocate_zeroed(size, sizeof *team.threads, "a team"), size,
                            policies[i].bound};
        assign_places(list, &UNPLACED, policies[i].policy, size, team.threads);
        if (compare_radices)
            add_regrets(&team);
        else
            print_defaults(&team, policies[i].name);
        free(team.threads);
    }
}

static void study_machine(const char *description, bool compare_radices) {
    bool is_file = strstr(description, ".xml");
    unsetenv(is_file ? "HWLOC_SYNTHETIC" : "HWLOC_XMLFILE");
    setenv(is_file ? "HWLOC_XMLFILE" : "HWLOC_SYNTHETIC", description, 1);
    struct cpu_mask *allowed = affinity_of_process();
    struct machine machine = machine_discover(allowed, false);
    if (!machine.foreign) fatal("hwloc cannot read the machine '%s'", description);
    struct list_request threads = {.form = LIST_ABSTRACT, .level = LEVEL_THREAD};
    struct place_list list = place_list_build(&threads, &machine, false);
    if (!compare_radices) {
        printf("\n%s\nthreads policy  ", description);
        for (unsigned form = 0; form < FORMS; form++) printf(" %14s", form_names[form]);
        putchar('\n');
    }
    for (unsigned i = 0; i < COUNT_OF(team_sizes) && team_sizes[i] < list.count; i++)
        study_size(&list, team_sizes[i], compare_radices);
    study_size(&list, list.count, compare_radices);
    place_list_free(&list);
    machine_free(&machine);
    free(allowed);
}

int main(int argc, char **argv) {
    static const char *const examples[] = {"package:1 l3:1 core:16 pu:2",
                                           "package:2 numa:2 l3:1 core:32 pu:1",
                                           "package:2 numa:1 l3:12 core:8 pu:2"};
    bool compare_radices = argc > 1 && !strcmp(argv[1], "--radices");
    int first = 1 + compare_radices;
    puts("A model of one barrier's critical path: cache-line transfers / time, where a transfer\n"
         "within a last-level cache takes 1. Nothing here is measured.");
    for (int i = first; i < argc; i++) study_machine(argv[i], compare_radices);
    for (unsigned i = 0; first == argc && i < COUNT_OF(examples); i++)
        study_machine(examples[i], compare_radices);
    if (compare_radices) {
        print_regrets(true);
        print_regrets(false);
    }
}
