#include "sync/crew.h"

#include "base/chaos.h"
#include "os/guard.h"
#include "os/threads.h"
#include "sync/overseer.h"

// Fiber i goes to the ring of fiber i modulo the kernel threads, so a smaller team is spread evenly
// too. A fiber that would be alone in its ring gets no plan.
static void make_plan(struct crew *crew, struct fiber *(*fiber_at)(const void *, unsigned),
                      const void *team, unsigned size, unsigned rings) {
    for (unsigned i = 0; i < size; i++) {
        struct fiber *fiber = fiber_at(team, i);
        store_relaxed(&fiber->crew, crew);
        store_relaxed(&fiber->next, fiber_at(team, i + rings < size ? i + rings : i % rings));
        store_relaxed(&fiber->next_in_crew, i + 1 < size ? fiber_at(team, i + 1) : NULL);
    }
    for (unsigned i = 0; i < size; i++) {
        if (i < rings && i + rings >= size) continue;
        store_seq_cst(&fiber_at(team, i)->host, fiber_at(team, i % rings));
        fiber_notify(fiber_at(team, i));
    }
}

// The overseer finds a fiber by the list of its plan, so a shorter list must wait for it.
static bool has_stragglers(const struct crew *crew) {
    unsigned left = load_relaxed(&crew->size);
    for (struct fiber *fiber = crew->leader; fiber && left--;
         fiber = load_relaxed(&fiber->next_in_crew))
        if (load_relaxed(&fiber->crew) == crew && load_seq_cst(&fiber->engaged)) return true;
    return false;
}

bool crew_fold(struct crew *crew, struct fiber *(*fiber_at)(const void *team, unsigned number),
               const void *team, unsigned size, unsigned kernel_threads) {
    if (load_acquire(&crew->state) != CREW_OPEN) return false;
    if (fiber_is_involved(crew->leader)) fiber_follow_plan(crew->leader);
    for (unsigned i = 0; i < size; i++)
        if (load_seq_cst(&fiber_at(team, i)->host) || load_seq_cst(&fiber_at(team, i)->engaged))
            return false;
    if (has_stragglers(crew)) return false;
    store_seq_cst(&crew->ending, false);
    if (!overseer_allows(crew)) return false;
    store_seq_cst(&crew->state, CREW_CHANGING);
    crew->digest = os_thread_digest();
    crew->sets_traps = overseer_has_traps();
    store_relaxed(&crew->size, size);
    store_relaxed(&crew->kernel_threads, kernel_threads);
    make_plan(crew, fiber_at, team, size, kernel_threads);
    chaos_point();
    store_seq_cst(&crew->state, CREW_FOLDED);
    if (!overseer_watch() || load_seq_cst(&crew->ending)) crew_dissolve(crew);
    fiber_follow_plan(crew->leader);
    return true;
}

// Either this finds the plan complete, or the leader finds `ending` when it has completed it.
void crew_dissolve(struct crew *crew) {
    int folded = CREW_FOLDED;
    store_seq_cst(&crew->ending, true);
    if (!cas_seq_cst(&crew->state, &folded, CREW_CHANGING)) return;
    for (struct fiber *fiber = crew->leader; fiber; fiber = load_relaxed(&fiber->next_in_crew))
        store_seq_cst(&fiber->host, NULL);
    for (struct fiber *fiber = crew->leader; fiber; fiber = load_relaxed(&fiber->next_in_crew))
        fiber_notify(fiber);
    store_release(&crew->state, CREW_OPEN);
}

void crew_give_way(struct crew *crew) {
    const void *site = load_relaxed(&crew->site);
    if (site && crew_is_folded(crew)) store_relaxed(&crew->troubled_site, site);
    crew_dissolve(crew);
}

void crew_refuse(struct crew *crew) {
    store_relaxed(&crew->refused, true);
    crew_dissolve(crew);
}

void crew_dissolve_fully(struct crew *crew) {
    while (load_acquire(&crew->state) != CREW_OPEN) {
        crew_dissolve(crew);
        if (load_acquire(&crew->state) != CREW_OPEN) os_yield();
    }
}
