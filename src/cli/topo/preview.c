#include "cli/topo/preview.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "cli/command.h"

static enum bind_policy policy_at(unsigned level) {
    return settings.bind[min_u64(level, settings.bind_levels - 1)];
}

// Appends the team that `primary` would start.
static void add_team(struct preview_threads *list, const struct preview_thread *primary,
                     unsigned level, unsigned size) {
    struct placement *team = allocate_zeroed(size, sizeof *team, "a team");
    bool bound = placement_assign(&primary->placement, policy_at(level), size, team);
    list->threads = reallocate(list->threads, list->count + size, sizeof *list->threads, "a team");
    for (unsigned i = 0; i < size; i++)
        list->threads[list->count++] = (struct preview_thread){
            .name = format_text("%s%s%u", primary->name, level ? "." : "", i),
            .placement = bound ? team[i] : UNPLACED,
            .cpus = bound ? layout_get()->list.places[team[i].place].cpus : primary->cpus};
    free(team);
}

static unsigned thread_limit(void) {
    return settings.thread_limit ? min_u64(settings.thread_limit, MAX_THREADS) : MAX_THREADS;
}

// Goes as deep as whole teams fit in the thread limit: beyond it their sizes depend on timing.
static struct preview_threads nest(struct preview_threads outer) {
    struct preview_threads inner = {0};
    unsigned levels = min_u64(settings.num_threads_levels, settings.max_active_levels);
    for (unsigned level = 1; level < levels; level++, outer = inner) {
        unsigned size = settings.num_threads[level];
        if ((uint64_t)outer.count * size > thread_limit()) break;
        inner = (struct preview_threads){0};
        for (unsigned i = 0; i < outer.count; i++) add_team(&inner, &outer.threads[i], level, size);
        if (level == 1) continue;
        for (unsigned i = 0; i < outer.count; i++) free(outer.threads[i].name);
        free(outer.threads);
    }
    return inner;
}

static const char *policy_name(const struct place_list *list) {
    static const char *const policies[] = {
        [BIND_PRIMARY] = "primary", [BIND_CLOSE] = "close", [BIND_SPREAD] = "spread"};
    static const char *const forms[] = {
        [LIST_ABSTRACT] = "true",   [LIST_EXPLICIT] = "true",   [LIST_PER_THREAD] = "explicit",
        [LIST_COMPACT] = "compact", [LIST_SCATTER] = "scatter", [LIST_BALANCED] = "balanced"};
    if (!list->count) return NULL;
    return policy_at(0) == BIND_TRUE ? forms[list->form] : policies[policy_at(0)];
}

struct preview preview_build(void) {
    const struct layout *layout = layout_get();
    struct preview preview = {.layout = layout, .policy = policy_name(&layout->list)};
    unsigned size =
        settings.num_threads_levels ? settings.num_threads[0] : placement_default_team_size();
    struct preview_thread initial = {"", UNPLACED, layout->initial_cpus};
    add_team(&preview.outer, &initial, 0,
             settings.max_active_levels ? min_u64(size, thread_limit()) : 1);
    preview.nested = nest(preview.outer);
    return preview;
}

char *preview_summary(const struct preview *preview) {
    unsigned threads = preview->outer.count, places = preview->layout->list.count;
    const char *noun = threads == 1 ? "thread" : "threads";
    if (!preview->policy)
        return format_text("%u %s, not bound (OMP_PLACES=cores would bind)", threads, noun);
    return format_text("%u %s on %u %s from %s, policy %s", threads, noun, places,
                       places == 1 ? "place" : "places", preview->layout->list_setting,
                       preview->policy);
}
