#include "core/folding.h"

#include "core/thread.h"
#include "os/clock.h"
#include "os/context.h"
#include "sync/overseer.h"

enum {
    // A region that has needed its kernel threads keeps them for a time between these, which
    // doubles if it needs them again soon after.
    SHORTEST_TROUBLE = 40 * MILLISECOND,
    TROUBLE_DOUBLINGS = 7,
    // How long a folded region may run between barriers. Where CPUs are idle, longer work wants
    // them. Elsewhere it may run for longer, if the program's steps are usually long.
    LONGEST_STEP = 4 * MILLISECOND,
    LONGEST_CROWDED_STEP = 20 * MILLISECOND,
    USUAL_STEPS_IN_A_STALL = 16,
    PAUSE_AFTER_REFUSAL = 2 * SECOND - 1,
    // Folding and unfolding cost as much as some dozen steps can save. A team that is interrupted
    // sooner, time after time, stays unfolded for a while.
    STEPS_THAT_PAY = 32,
    BRIEF_FOLDS = 4,
    PAUSE_AFTER_BRIEF_FOLDS = 250 * MILLISECOND,
};

static struct troubled_site *entry_for(struct folding *folding, const void *site) {
    return &folding->troubled[((uintptr_t)site * 0x9e3779b97f4a7c15U >> 32) %
                              COUNT_OF(folding->troubled)];
}

static void note_trouble(struct folding *folding, const void *site) {
    struct troubled_site *entry = entry_for(folding, site);
    int64_t now = clock_ns(), duration = SHORTEST_TROUBLE;
    if (entry->duration && now < entry->until_ns + entry->duration)
        duration =
            (int64_t)min_u64(2 * entry->duration, (uint64_t)SHORTEST_TROUBLE << TROUBLE_DOUBLINGS);
    *entry = (struct troubled_site){site, now + duration, duration};
}

static bool is_troubled(struct folding *folding, const void *site) {
    struct troubled_site *entry = entry_for(folding, site);
    if (likely(entry->site != site)) return false;
    if (folding->governor.tick_ns >= entry->until_ns) entry->site = NULL;
    return entry->site;
}

static struct fiber *fiber_at(const void *team, unsigned number) {
    return &member_thread(team_member(team, number))->waiter.fiber;
}

// Tools expect a kernel thread for each member, and binding asks for one.
static bool may_fold(const struct team *team) {
    return settings.fold != FOLD_OFF && !hooks_exact && !team->placements &&
           os_contexts_available();
}

static int64_t longest_step(const struct governor *governor) {
    uint64_t usual = governor->is_crowded ? USUAL_STEPS_IN_A_STALL * governor->step_length_ns : 0;
    return (int64_t)min_u64(max_u64(usual, LONGEST_STEP), LONGEST_CROWDED_STEP);
}

// HEDDLE_FOLD=always is for tests, which are short, so it waits for what the default would not.
static bool fold(struct thread *self, const struct team *team, unsigned threads) {
    enum { FORCED_ATTEMPTS = 2000, FORCED_NAP = 100 * MICROSECOND };
    struct crew *crew = &self->crew;
    store_relaxed(&crew->longest_step_ns, longest_step(&self->folding.governor));
    for (unsigned i = 0; settings.fold == FOLD_ALWAYS && i < FORCED_ATTEMPTS; i++) {
        if (crew_fold(crew, fiber_at, team, team->size, threads)) return true;
        if (!overseer_is_reviewing() || self->folding.has_waited) break;
        wait_nap(&self->waiter, FORCED_NAP);
    }
    self->folding.has_waited = true;
    return crew_fold(crew, fiber_at, team, team->size, threads);
}

static void note_fold(struct folding *folding, unsigned step, bool is_repeated) {
    bool was_brief = is_repeated && step - folding->folded_at_step < STEPS_THAT_PAY;
    folding->folded_at_step = step;
    folding->brief_folds = was_brief && settings.fold != FOLD_ALWAYS ? folding->brief_folds + 1 : 0;
    if (folding->brief_folds < BRIEF_FOLDS) return;
    folding->brief_folds = 0;
    governor_stand_down(&folding->governor, PAUSE_AFTER_BRIEF_FOLDS);
}

static void choose(struct folding *folding, const struct team *team) {
    struct governor *governor = &folding->governor;
    if (!may_fold(team)) {
        governor->threads = 0;
        governor->countdown = 1000;
    } else if (settings.fold == FOLD_ALWAYS) {
        governor->threads = 1 + chaos_below(team->size);
        governor->countdown = 32 - (int)chaos_below(32);
        governor->tick_ns = clock_ns();
    } else {
        governor->worker = member_thread(team_member(team, 1))->kernel_id;
        governor_tick(governor, team->size, !folding->is_pending);
    }
}

NOINLINE void folding_adjust(struct thread *self, struct team *team, bool begins_region) {
    struct folding *folding = &self->folding;
    struct governor *governor = &folding->governor;
    struct crew *crew = &self->crew;
    store_relaxed(&crew->steps, load_relaxed(&crew->steps) + 1);
    if (unlikely(governor->sample_since_ns)) governor_end_sample(governor);
    if (unlikely(governor->countdown <= 0)) {
        choose(folding, team);
        if (crew_is_folded(crew)) overseer_keep_informed(governor->tick_ns);
    }
    if (unlikely(load_relaxed(&crew->troubled_site))) {
        note_trouble(folding, exchange_relaxed(&crew->troubled_site, NULL));
        folding->is_forgone = true;
    }
    if (unlikely(load_relaxed(&crew->refused))) {
        store_relaxed(&crew->refused, false);
        governor_stand_down(governor, PAUSE_AFTER_REFUSAL);
    }
    unsigned threads = governor->threads < team->size && !team->placements ? governor->threads : 0;
    folding->is_active = threads || governor->sample_since_ns;
    folding->is_pending = false;
    if (begins_region || folding->is_forgone)
        folding->is_forgone = threads && is_troubled(folding, load_relaxed(&crew->site));
    if (folding->is_forgone) threads = 0;

    if (likely(crew_is_folded(crew))) {
        if (likely(threads == load_relaxed(&crew->kernel_threads) &&
                   team->size <= load_relaxed(&crew->size)))
            return;
        crew_dissolve(crew);
    }
    if (!threads) return;
    bool is_repeated = threads == load_relaxed(&crew->kernel_threads);
    if (fold(self, team, threads)) {
        note_fold(folding, load_relaxed(&crew->steps), is_repeated);
    } else if (overseer_has_refused()) {
        governor_stand_down(governor, PAUSE_AFTER_REFUSAL);
    } else {
        folding->is_pending = true;
    }
}

unsigned folding_dynamic_size(struct thread *self, unsigned size) {
    struct governor *governor = &self->folding.governor;
    governor->sample_since_ns = 0;
    if (--governor->countdown <= 0) governor_tick(governor, size, true);
    return governor->threads ? min_u64(governor->threads, size) : size;
}

void folding_stop(struct thread *primary) { crew_dissolve_fully(&primary->crew); }

COLD void folding_come_home(struct thread *self) {
    struct fiber *fiber = &self->waiter.fiber;
    folding_stop(self);
    if (!fiber_is_involved(fiber)) return;
    crew_dissolve_fully(load_relaxed(&fiber->crew));
    fiber_go_home(fiber, INT64_MAX);
}

unsigned team_kernel_threads(const struct team *team) {
    const struct crew *crew = &member_thread(team_member(team, 0))->crew;
    return team->is_governed && crew_is_folded(crew)
               ? min_u64(load_relaxed(&crew->kernel_threads), team->size)
               : team->size;
}
