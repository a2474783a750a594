// Says whose work a region does, where its own place would not.
//
// Many libraries open their regions in one helper, which is given the work as a lambda or a
// function pointer. A lambda is named in the helper's symbol. Otherwise, a region that is a large
// part of the run is split at the first of its callers that is not always the same.
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "cli/profile/report.h"

// Of all regions' calls or time. A helper that has nearly all calls is split more finely.
static const double LARGE_PART = 0.2, NEARLY_ALL = 0.9;

// The sites of one region's function, in all threads.
struct region {
    struct thread_site **sites;
    size_t count;
};

// Each of these may have no name for a call.
typedef const char *namer(struct source *call);

static const char *by_function(struct source *call) {
    const struct name *name = source_name(call);
    return name->owner ?: *name->function ? name->function : NULL;
}

static const char *by_inlined_function(struct source *call) {
    return source_inlined_function(call) ?: by_function(call);
}

static const char *by_place(struct source *call) { return source_label(call); }

// Names each site after its caller at `depth`, unless they would all have the same name.
static bool try_split(struct region region, unsigned depth, namer *name_of) {
    const char *first = NULL;
    bool differs = false;
    for (size_t i = 0; i < region.count; i++) {
        struct source *call = region.sites[i]->callers[depth];
        // Sites with equal callers are neighbours.
        bool is_known = i && region.sites[i - 1]->callers[depth] == call;
        const char *name = is_known ? region.sites[i - 1]->caller : call ? name_of(call) : NULL;
        if (name && first && strcmp(name, first) != 0) differs = true;
        if (!first) first = name;
        region.sites[i]->caller = name;
    }
    for (size_t i = 0; i < region.count && !differs; i++) region.sites[i]->caller = NULL;
    return differs;
}

static bool split(struct region region, bool has_nearly_all) {
    for (unsigned depth = 0; depth < PROFILED_CALLERS; depth++) {
        if (try_split(region, depth, by_function)) return true;
        if (has_nearly_all && depth < 2 &&
            (try_split(region, depth, by_inlined_function) || try_split(region, depth, by_place)))
            return true;
    }
    return false;
}

// In a stripped library only the exported functions have names.
static const char *first_named_caller(const struct thread_site *met) {
    for (unsigned i = 0; i < PROFILED_CALLERS && met->callers[i]; i++)
        if (strcmp(met->callers[i]->module, met->source->module) == 0 &&
            by_function(met->callers[i]))
            return by_function(met->callers[i]);
    return NULL;
}

static void name_callers(struct region region, const struct totals *all) {
    struct totals own = {0};
    for (size_t i = 0; i < region.count; i++) add_totals(&own, &region.sites[i]->site.totals);
    double calls = share_of(own.calls, all->calls);
    struct source *source = region.sites[0]->source;
    const struct name *name = source_name(source);
    bool is_large = calls >= LARGE_PART || share_of(own.time, all->time) >= LARGE_PART;
    if (!name->owner && is_large && split(region, calls >= NEARLY_ALL)) return;
    source_resolve(source);
    bool is_nameless = !source->line && !*name->function;
    for (size_t i = 0; i < region.count; i++)
        region.sites[i]->caller = is_nameless ? first_named_caller(region.sites[i]) : name->owner;
}

static int compare_pointers(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static int compare_chains(const void *one, const void *other) {
    const struct thread_site *a = *(struct thread_site *const *)one;
    const struct thread_site *b = *(struct thread_site *const *)other;
    int order = compare_pointers(a->source, b->source);
    for (unsigned i = 0; i < PROFILED_CALLERS && !order; i++)
        order = compare_pointers(a->callers[i], b->callers[i]);
    return order;
}

void run_name_callers(struct run *run) {
    VECTOR(struct thread_site *) sites = {0};
    struct totals all = {0};
    for (struct thread_log *log = run->threads; log < run->threads + run->thread_count; log++) {
        for (size_t i = SITE_KINDS; i < log->site_count; i++) {
            if (!is_region(log->sites[i].site.kind)) continue;
            VECTOR_PUSH(sites, &log->sites[i]);
            add_totals(&all, &log->sites[i].site.totals);
        }
    }
    if (sites.count) qsort(sites.at, sites.count, sizeof *sites.at, compare_chains);
    for (size_t first = 0, end = 0; first < sites.count; first = end) {
        while (end < sites.count && sites.at[end]->source == sites.at[first]->source) end++;
        name_callers((struct region){sites.at + first, end - first}, &all);
    }
    free(sites.at);
}
