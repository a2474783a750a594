#include "sync/shape.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "os/affinity.h"

enum {
    TREE_RADIX = 4,
    HYPERCUBE_RADIX = 4,
    HIERARCHICAL_RADIX = 3,
    LARGEST_LINEAR_TEAM = 8,
    THREADS_PER_CACHE = 2, // With fewer, gathering in each cache first costs more than it saves.
};

struct shape {
    enum barrier_shape form; // Not SHAPE_AUTO.
    unsigned radix;          // At least 2. The linear form has none.
};

// Threads fill the levels of the tree in order.
static unsigned tree_parent(unsigned index, unsigned radix) { return (index - 1) / radix; }

static unsigned tree_depth(unsigned size, unsigned radix) {
    unsigned depth = 0;
    for (unsigned index = size - 1; index; index = tree_parent(index, radix)) depth++;
    return depth;
}

// One more child for each thread costs less than one more level.
static unsigned tree_radix(unsigned size) {
    return TREE_RADIX + (tree_depth(size, TREE_RADIX + 1) < tree_depth(size, TREE_RADIX));
}

// The parent's number is the child's with its lowest non-zero digit cleared.
static unsigned hypercube_parent(unsigned index, unsigned radix) {
    unsigned span = radix;
    while (index % span == 0) span *= radix;
    return index - index % span;
}

enum stage { WITHIN_CORE, WITHIN_CACHE, WITHIN_NUMA, WITHIN_PACKAGE, WITHIN_MACHINE, STAGES };

// A thread that still needs a parent. Those with one group gather in the present stage.
struct gatherer {
    int outer, group;
    unsigned thread;
};

// A NUMA node may be part of a cache or hold several packages, so a group has two ids. A thread
// whose place is wider than the group has -1, and waits for a later stage.
static struct gatherer gatherer_at(enum stage stage, const struct placement team[],
                                   unsigned thread) {
    const struct location *at = &team[thread].location;
    switch (stage) {
    case WITHIN_CORE: return (struct gatherer){0, at->core, thread};
    case WITHIN_CACHE: return (struct gatherer){at->numa, at->cache, thread};
    case WITHIN_NUMA: return (struct gatherer){at->package, at->numa, thread};
    case WITHIN_PACKAGE: return (struct gatherer){0, at->package, thread};
    default: return (struct gatherer){0, 0, thread};
    }
}

static int compare_gatherers(const void *left, const void *right) {
    const struct gatherer *a = left, *b = right;
    if (a->outer != b->outer) return a->outer - b->outer;
    return a->group != b->group ? a->group - b->group : (int)a->thread - (int)b->thread;
}

// Each group forms a tree under its lowest thread, which alone goes on to the next stage. So one
// line per group crosses each boundary of the machine.
static void build_hierarchical(unsigned radix, unsigned size, const struct placement team[],
                               uint16_t parent[]) {
    struct gatherer *active = allocate_zeroed(size, sizeof *active, "a barrier");
    for (unsigned i = 0; i < size; i++) active[i].thread = i;
    unsigned count = size;
    for (enum stage stage = WITHIN_CORE; stage < STAGES; stage++) {
        for (unsigned i = 0; i < count; i++) active[i] = gatherer_at(stage, team, active[i].thread);
        qsort(active, count, sizeof *active, compare_gatherers);
        unsigned leaders = 0;
        for (unsigned first = 0, members; first < count; first += members) {
            const struct gatherer *group = &active[first];
            for (members = 1; first + members < count && group->group >= 0; members++) {
                const struct gatherer *next = &group[members];
                if (next->group != group->group || next->outer != group->outer) break;
                parent[next->thread] = group[tree_parent(members, radix)].thread;
            }
            active[leaders++] = *group;
        }
        count = leaders;
    }
    free(active);
}

static void shape_build(struct shape shape, unsigned size, const struct placement team[],
                        uint16_t parent[]) {
    parent[0] = 0;
    if (shape.form == SHAPE_HIERARCHICAL && team) {
        build_hierarchical(shape.radix, size, team, parent);
        return;
    }
    for (unsigned i = 1; i < size; i++) {
        if (shape.form == SHAPE_LINEAR)
            parent[i] = 0;
        else if (shape.form == SHAPE_HYPERCUBE)
            parent[i] = hypercube_parent(i, shape.radix);
        else
            parent[i] = tree_parent(i, shape.radix);
    }
}

// Whether the team spans several caches and has enough threads in each.
static bool fills_caches(unsigned size, const struct placement team[]) {
    int last_cache = -1;
    for (unsigned i = 0; i < size; i++)
        if (team[i].location.cache > last_cache) last_cache = team[i].location.cache;
    struct cpu_mask *caches = mask_create(last_cache + 1);
    for (unsigned i = 0; i < size; i++)
        if (team[i].location.cache >= 0) mask_add(caches, team[i].location.cache);
    unsigned count = mask_count(caches);
    free(caches);
    return count > 1 && size >= count * THREADS_PER_CACHE;
}

static struct shape shape_choose(enum barrier_shape wanted, unsigned size,
                                 const struct placement team[]) {
    static const unsigned radices[] = {
        [SHAPE_HYPERCUBE] = HYPERCUBE_RADIX, [SHAPE_HIERARCHICAL] = HIERARCHICAL_RADIX};
    if (wanted == SHAPE_AUTO && size <= LARGEST_LINEAR_TEAM) wanted = SHAPE_LINEAR;
    if (wanted == SHAPE_AUTO)
        wanted = team && fills_caches(size, team) ? SHAPE_HIERARCHICAL : SHAPE_TREE;
    return (struct shape){wanted, wanted == SHAPE_TREE ? tree_radix(size) : radices[wanted]};
}

void shape_parents(enum barrier_shape shape, unsigned size, const struct placement team[],
                   uint16_t parent[]) {
    // Where threads take turns on the CPUs, each level of a tree costs a round of turns.
    if (shape == SHAPE_AUTO && size > LARGEST_LINEAR_TEAM && size > 2 * placement_num_cpus())
        shape = SHAPE_LINEAR;
    shape_build(shape_choose(shape, size, team), size, team, parent);
}
