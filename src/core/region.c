#include "core/region.h"

#include <string.h>

#include "base/message.h"
#include "core/affinity_display.h"
#include "core/alarm.h"
#include "core/barrier.h"
#include "core/blas.h"
#include "core/locality.h"
#include "core/task/finish.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"
#include "core/worker_pool.h"
#include "os/lifetime.h"

// Takes up to `wanted` workers from what the thread limit leaves.
static unsigned reserve_workers(struct contention_group *group, unsigned limit, unsigned wanted) {
    unsigned busy = load_relaxed(&group->workers);
    unsigned taken;
    do {
        taken = busy + 1 >= limit ? 0 : min_u64(wanted, limit - 1 - busy);
    } while (taken && !cas_relaxed(&group->workers, &busy, busy + taken));
    return taken;
}

static unsigned allowed_size(const struct team *outer, const struct icvs *icvs, unsigned wanted) {
    if (outer->active_level >= icvs->max_active_levels) return 1;
    if (unlikely(wanted > MAX_THREADS)) {
        WARN_ONCE("a team cannot have %d threads; using one for each CPU (the limit is %d)",
                  (int)wanted, MAX_THREADS);
        wanted = default_team_size();
    }
    if (unlikely(icvs->dynamic)) wanted = min_u64(wanted, default_team_size());
    return wanted;
}

static struct team *take_spare(struct thread *self, struct team **spares) {
    struct team *team = *spares;
    if (unlikely(!team)) return team_create(self);
    *spares = team->next_spare;
    return team;
}

static void keep_spare(struct team **spares, struct team *team) {
    team->next_spare = *spares;
    *spares = team;
}

static ALWAYS_INLINE bool is_arranged(const struct team *team, unsigned size,
                                      enum bind_policy policy, bool as_libgomp,
                                      const struct placement *primary) {
    const struct arrangement *last = &team->arrangement;
    return last->size == size && last->policy == policy && last->as_libgomp == as_libgomp &&
           !last->stays &&
           (policy == BIND_FALSE ||
            !memcmp(&last->primary, primary, offsetof(struct placement, location)));
}

static NOINLINE void arrange(struct thread *self, struct team *team, unsigned size,
                             enum bind_policy policy, bool as_libgomp) {
    team_arrange(
        self, team,
        &(struct arrangement){size, policy, as_libgomp, .primary = self->member->placement});
}

// Teams of one are kept apart, so that an inactive region does not change which workers the
// regions inside it get.
static struct team *take_serial_team(struct thread *self) {
    struct team *team = take_spare(self, &self->spare_serial_teams);
    if (!team) fatal("out of memory for a team");
    return team;
}

ALWAYS_INLINE struct team *region_take_team(struct thread *self, unsigned size,
                                            enum bind_policy policy, bool as_libgomp) {
    const struct placement *primary = &self->member->placement;
    struct team *team =
        size > 1 && !os_other_threads_are_gone() ? take_spare(self, &self->spare_teams) : NULL;
    if (likely(team)) {
        if (unlikely(!is_arranged(team, size, policy, as_libgomp, primary) ||
                     !team->staffing.keeps_workers))
            arrange(self, team, size, policy, as_libgomp);
        if (team->size > EXCHANGE_SEATS && load_relaxed(&team->region) % SURVEY_INTERVAL == 0)
            locality_review(team);
        if (likely(team->size > 1)) {
            self->leading++;
            return team;
        }
        keep_spare(&self->spare_teams, team);
    }
    team = take_serial_team(self);
    if (unlikely(!is_arranged(team, 1, policy, as_libgomp, primary)))
        arrange(self, team, 1, policy, as_libgomp);
    return team;
}

struct team *region_take_staying_team(struct thread *self) {
    struct arrangement wanted = {.size = 1, .stays = true, .primary = self->member->placement};
    wanted.primary.place = self->place;
    struct team *team = take_serial_team(self);
    team_arrange(self, team, &wanted);
    return team;
}

// In libgomp a worker keeps a mode that it has set for itself. So there the primary thread's mode
// is handed on only when the program has changed it between regions, and to a worker that is new.
static ALWAYS_INLINE void describe_fp_mode(struct team *team) {
    uint64_t mode = fp_mode_get();
    SET_IF_CHANGED(team->fp_mode, mode);
    SET_IF_CHANGED(team->keeps_fp_modes, team->as_libgomp && team->staffing.keeps_workers &&
                                             load_relaxed(&team->region) &&
                                             mode == team->last_fp_mode);
}

ALWAYS_INLINE void region_describe(struct thread *self, struct team *team,
                                   const struct surroundings *around) {
    SET_IF_CHANGED(team->level, around->level);
    SET_IF_CHANGED(team->active_level, around->active_level);
    SET_IF_CHANGED(team->is_governed, around->is_governed);
    SET_IF_CHANGED(team->is_league, around->is_league);
    SET_IF_CHANGED(team->is_initial, !around->group);
    SET_IF_CHANGED(team->group, around->group ? around->group : &team->own_group);
    SET_IF_CHANGED(team->outer, self->member == no_thread.member ? NULL : self->member);
    SET_IF_CHANGED(team->encountering, self->task);
    if (memcmp(&team->icvs, &around->icvs, sizeof team->icvs) != 0) team->icvs = around->icvs;
    if (team->size > 1) describe_fp_mode(team);
    store_relaxed(&team->region, load_relaxed(&team->region) + 1);
}

static void descend(struct icvs *icvs, const struct parallel_clauses *clauses) {
    if (unlikely(clauses->nested_thread_levels)) {
        icvs->nested_threads = clauses->nested_threads;
        icvs->nested_thread_levels = min_u64(clauses->nested_thread_levels, UINT16_MAX);
    }
    if (unlikely(icvs->nested_thread_levels)) {
        icvs->num_threads = *icvs->nested_threads++;
        icvs->nested_thread_levels--;
    }
}

struct team *region_form(struct thread *self, const struct parallel_clauses *clauses,
                         const void *caller) {
    const struct team *outer = self->member->team;
    const struct icvs *icvs = self->task->icvs;
    unsigned wanted = clauses->num_threads ? clauses->num_threads : icv_num_threads(self);
    unsigned size = allowed_size(outer, icvs, wanted);
    bool is_outermost = size > 1 && !self->leading && !self->is_worker;
    bool is_governed = is_outermost && likely(caller);
    if (unlikely(icvs->dynamic) && is_governed) {
        size = folding_dynamic_size(self, size);
        is_governed = false;
    }
    if (unlikely(!is_governed) && size > 1 && load_relaxed(&self->waiter.fiber.host))
        crew_give_way(load_relaxed(&self->waiter.fiber.crew));
    unsigned reserved = 0;
    if (unlikely(icvs->thread_limit != NO_THREAD_LIMIT)) {
        reserved = reserve_workers(outer->group, icvs->thread_limit, size - 1);
        size = reserved + 1;
    }
    enum bind_policy policy = icv_bind(self);
    if (policy != BIND_FALSE && clauses->bind != BIND_FALSE) policy = clauses->bind;

    struct team *team = region_take_team(self, size, policy, clauses->as_libgomp);
    team->reserved = reserved;
    struct surroundings around = {.icvs = *icvs,
                                  .group = outer->group,
                                  .level = outer->level + 1,
                                  .active_level = outer->active_level + (team->size > 1)};
    descend(&around.icvs, clauses);
    if (unlikely(clauses->bind != BIND_FALSE) && clauses->bind_is_inherited &&
        around.level >= settings.bind_levels)
        around.icvs.inherited_bind = policy;
    around.is_governed = is_governed && team->size > 1;
    region_describe(self, team, &around);
    if (likely(around.is_governed)) {
        store_relaxed(&self->crew.site, caller);
        folding_step(self, team, true);
    }
    if (unlikely(settings.display_affinity))
        affinity_plan_display(self, team, clauses->displays_on_stderr ? stderr : stdout);
    if (unlikely(hooks_on)) {
        team->program_calls_body = clauses->program_calls_body;
        hooks_emit(EVENT_REGION_BEGIN, caller, team, wanted);
    }
    return team;
}

static struct launch *launch_of(struct seat *seat) {
    return &member_thread(member_of(seat))->worker.launch;
}

static void launch_children(struct seat *seat, const struct work *work, uint64_t ticket) {
    if (!seat->child_count) return;
    for (unsigned i = 0; i < seat->child_count; i++) {
        struct launch *launch = launch_of(seat->children[i]);
        launch->work = *work;
        chaos_point();
        store_release(&launch->ticket, ticket);
    }
    fence_seq_cst();
    for (unsigned i = 0; i < seat->child_count; i++) seat_wake(seat->children[i]);
}

static void invoke_original(void *work) {
    struct thread *self = thread_peek();
    self->member->watched_invoke(self, work);
}

// While a tool listens, this takes the place of `invoke` in the thread's own copy of the work.
static COLD void invoke_watched(UNUSED struct thread *self, const struct work *work) {
    hooks_call_body(invoke_original, (void *)work);
}

static void announce_body(struct member *member, struct work *work) {
    if (!work || (member->team->program_calls_body && member_number(member) == 0)) {
        hooks_emit(EVENT_BODY_CALL, NULL, NULL, 0);
    } else {
        member->watched_invoke = work->invoke;
        work->invoke = invoke_watched;
    }
}

static COLD void announce_implicit_task(struct thread *self, struct work *work) {
    const struct team *team = self->member->team;
    if (task_watched()) self->task->flags = TASK_WATCHED;
    if (team->is_initial && !team->outer) return; // See first_region_announce.
    EMIT(EVENT_IMPLICIT_TASK_BEGIN, NULL, self->task, work ? work->function : NULL);
    if (hooks_exact) announce_body(self->member, work);
    if (settings.display_affinity && team->level && !team->is_league)
        affinity_display_if_changed(self);
}

void member_enter(struct thread *self, struct member *member, struct work *work, uint64_t ticket) {
    bool is_new = ticket_region(ticket) != member->region + 1;
    if (unlikely(is_new)) {
        member_rejoin(member, ticket_size(ticket));
    } else if (unlikely(ticket_size(ticket) != member_team_size(member))) {
        member_resize(member, ticket_size(ticket));
    }
    launch_children(&member->seat, work, ticket);
    member->region = ticket_region(ticket);
    member->next_base = 0;
    self->member = member;
    self->task = &member->implicit;
    thread_move(self, member->placement.place);
    if (unlikely(member->locality.follows)) locality_note(member);
    if (member_number(member) && unlikely(fp_mode_get() != member->team->fp_mode) &&
        settings.inherit_fp_mode && (is_new || !member->team->keeps_fp_modes))
        fp_mode_set(member->team->fp_mode);
    if (unlikely(!member->plain || hooks_on || settings.display_affinity) &&
        (task_watched() || settings.display_affinity))
        announce_implicit_task(self, work);
}

// The join has its own words: threads of a cancelled region have not all met the same barriers.
static void join_children(struct thread *self) {
    struct seat *seat = &self->member->seat;
    for (unsigned i = 0; i < seat->child_count; i++) {
        const struct launch *launch = launch_of(seat->children[i]);
        struct waiting wait = wait_begin(&self->waiter);
        while (load_acquire(&launch->ticket)) work_or_pause(self, &wait, NULL);
        wait_end(&wait);
    }
}

// A tool sees a whole barrier, so that every implicit task ends after it and before the region.
static COLD void announce_end(struct thread *self, const void *caller) {
    if (!self->member->team->is_initial) team_barrier(self, SYNC_BARRIER_JOIN, caller);
    task_await_descendants(self);
    hooks_emit(EVENT_IMPLICIT_TASK_END, caller, self->task, 0);
}

// The profiler sees the join as it always is.
static COLD void announce_arrival(struct thread *self, const void *caller) {
    if (hooks_exact) {
        announce_end(self, caller);
    } else if (!self->member->team->is_initial) {
        hooks_emit(EVENT_SYNC_BEGIN, caller, NULL, SYNC_BARRIER_JOIN);
    }
}

static COLD void announce_joined(struct thread *self, const void *caller) {
    if (hooks_exact) return;
    if (!self->member->team->is_initial)
        hooks_emit(EVENT_SYNC_END, caller, NULL, SYNC_BARRIER_JOIN);
    hooks_emit(EVENT_IMPLICIT_TASK_END, caller, self->task, 0);
    self->task->flags &= ~TASK_WATCHED; // The profiler may be gone by the next region.
}

void member_leave(struct thread *self, const void *caller) {
    struct member *member = self->member;
    bool is_heard = hooks_on;
    if (unlikely(!member->plain) && load_relaxed(&member->team->cancellation.region))
        store_release(&member->range.left_region, member->region);
    if (unlikely(is_heard)) announce_arrival(self, caller);
    task_await_descendants(self);
    if (unlikely(member->implicit.flags & TASK_HAS_EXTRAS)) {
        task_drop_extras(self, &member->implicit);
        member->implicit.icvs = &member->team->icvs;
    }
    if (likely(!member->alone)) join_children(self);
    if (unlikely(is_heard)) announce_joined(self, caller);
}

void region_launch(struct thread *self, struct team *team, struct work *work) {
    if (team->size > EXCHANGE_SEATS) alarm_raise(team);
    member_enter(self, team_member(team, 0), work,
                 ticket_make(load_relaxed(&team->region), team->size));
}

static void tidy(struct team *team) {
    if (unlikely(load_relaxed(&team->cancellation.region) | load_relaxed(&team->cancellation.loop)))
        team_restart(team);
    // The workers can be taken before the thread limit lets anybody else ask for them.
    if (unlikely(!team->staffing.keeps_workers) && team->size > 1) pool_lend(team);
    if (unlikely(team->reserved)) {
        sub_relaxed(&team->group->workers, team->reserved);
        team->reserved = 0;
    }
}

static ALWAYS_INLINE void end_outermost(struct thread *self, const struct team *team) {
    if (likely(team->is_governed)) {
        store_relaxed(&self->crew.site, NULL);
        if (unlikely(!fiber_is_home(&self->waiter.fiber))) folding_come_home(self);
    }
    if (unlikely(self->folding.governor.sample_since_ns))
        governor_end_sample(&self->folding.governor);
}

void region_end(struct thread *self, const void *caller) {
    struct member *member = self->member;
    struct team *team = member->team;
    if (team->as_libgomp && team->size > 1) team->last_fp_mode = fp_mode_get();
    member_leave(self, caller);
    tidy(team);
    self->leading -= team->size > 1;
    if (!self->leading) end_outermost(self, team);
    self->member = team->outer;
    self->task = team->encountering;
    if (unlikely(self->place >= 0) && placement_resets() && self->member &&
        !self->member->team->outer)
        thread_move(self, -1);
    if (unlikely(hooks_on) && !team->is_initial) hooks_emit(EVENT_REGION_END, caller, team, 0);
    if (likely(!member->alone)) {
        keep_spare(&self->spare_teams, team);
        blas_after_region(load_relaxed(&team->region));
    } else if (team->size == 1) { // Otherwise its workers were lost in a fork.
        keep_spare(&self->spare_serial_teams, team);
    }
}
