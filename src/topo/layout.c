#include "topo/layout.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/atomic.h"
#include "base/message.h"
#include "os/mutex.h"
#include "topo/report.h"
#include "topo/subset.h"

// The list of a request that names none: OMP_PROC_BIND gets cores, and KMP_HW_SUBSET alone gets one
// place in which threads move freely.
static struct list_request default_list(const struct request *request, bool narrowed) {
    if (request->bind_given)
        return (struct list_request){.setting = "OMP_PROC_BIND", LIST_ABSTRACT, LEVEL_CORE};
    if (narrowed)
        return (struct list_request){.setting = "KMP_HW_SUBSET", LIST_ABSTRACT, LEVEL_MACHINE};
    return (struct list_request){.form = LIST_UNSET};
}

static void build_list(struct layout *layout, const struct list_request *wanted, bool quiet) {
    if (wanted->form == LIST_UNSET) return;
    layout->list = place_list_build(wanted, &layout->machine, quiet);
    layout->list_setting = wanted->setting;
    if (layout->list.count) return;
    place_list_free(&layout->list);
    struct cpu_mask *cpus = machine_mask(&layout->machine);
    char *text = mask_text(cpus);
    if (!quiet)
        warn_user("%s is ignored: it selects none of this process's CPUs (%.200s)", wanted->setting,
                  text);
    free(text);
    free(cpus);
}

static unsigned count_usable_cpus(const struct layout *layout) {
    if (!layout->list.count) return layout->machine.num_cpus;
    struct cpu_mask *usable = machine_empty_mask(&layout->machine);
    for (unsigned i = 0; i < layout->list.count; i++)
        FOR_EACH_CPU(cpu, layout->list.places[i].cpus) mask_add(usable, cpu);
    unsigned count = mask_count(usable);
    free(usable);
    return count;
}

struct layout layout_build(const struct request *request, struct machine machine) {
    struct layout layout = {
        .machine = machine, .verbose = request->options.verbose, .resets = request->options.reset};
    layout.initial_cpus = machine.foreign ? machine_mask(&machine) : affinity_of_process();
    bool quiet = request->options.quiet, narrowed = false;
    if (request->subset.num_items) {
        narrowed = subset_apply(&request->subset, &layout.machine);
        if (!narrowed && !quiet)
            warn_user("KMP_HW_SUBSET is ignored: it asks for more than this process has (%s)",
                      report_counts(&layout.machine).text);
    }
    if (request->bind) {
        struct list_request fallback = default_list(request, narrowed);
        build_list(&layout, &request->list, quiet);
        if (!layout.list.count) build_list(&layout, &fallback, quiet);
    }
    layout.num_usable_cpus = count_usable_cpus(&layout);
    return layout;
}

void layout_free(struct layout *layout) {
    machine_free(&layout->machine);
    place_list_free(&layout->list);
    free(layout->initial_cpus);
}

static struct request process_request;       // Written once, by read_request.
static _Atomic(const struct layout *) built; // Written once, by build_layout.

static void read_request(void) { process_request = request_read(&settings); }

static const struct request *get_request(void) {
    static struct os_once once;
    settings_load();
    os_once(&once, read_request);
    return &process_request;
}

static void build_layout(void) {
    static struct layout layout;
    const struct request *request = get_request();
    struct cpu_mask *allowed = affinity_of_process();
    layout = layout_build(request, machine_discover(allowed, request->options.whole_machine));
    free(allowed);
    if (layout.verbose) report_layout(&layout);
    store_release(&built, &layout);
}

const struct layout *layout_if_built(void) { return load_acquire(&built); }

const struct layout *layout_get(void) {
    static struct os_once once;
    os_once(&once, build_layout);
    return layout_if_built();
}

// The environment is searched once, not at each change of a team.
static bool described(void) {
    enum { UNKNOWN, NO, YES };
    static _Atomic int answer;
    if (load_relaxed(&answer) == UNKNOWN) store_relaxed(&answer, machine_is_described() ? YES : NO);
    return load_relaxed(&answer) == YES;
}

const struct layout *layout_if_wanted(void) {
    const struct layout *layout = layout_if_built();
    if (layout) return layout;
    settings_load();
    if (described()) return layout_get();
    // The request stays unread while it is empty, so that kmp_set_defaults may still fill it.
    if (settings.bind[0] == BIND_FALSE && !settings.kmp_affinity && !settings.hw_subset)
        return NULL;
    const struct request *request = get_request();
    bool binds = request->bind && (request->bind_given || request->list.form != LIST_UNSET);
    bool wanted = binds || request->options.verbose || request->subset.num_items;
    return wanted ? layout_get() : NULL;
}

bool layout_disabled(void) {
    settings_load();
    return settings.kmp_affinity && get_request()->options.disabled;
}
