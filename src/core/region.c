#include "core/region.h"

#include <string.h>

#include "base/message.h"
#include "core/affinity_display.h"
#include "core/barrier.h"
#include "core/blas.h"
#include "core/task/finish.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"
#include "core/worker.h"

// A line that is not written stays in every worker's cache.
#define UPDATE(field, value)                                                                       \
    do {                                                                                           \
        __typeof__(field) updated = (value);                                                       \
        if ((field) != updated) (field) = updated;                                                 \
    } while (0)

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

static bool is_arranged(const struct team *team, unsigned size, enum bind_policy policy,
                        const struct placement *primary) {
    const struct arrangement *last = &team->arrangement;
    return last->size == size && last->policy == policy &&
           (policy == BIND_FALSE ||
            !memcmp(&last->primary, primary, offsetof(struct placement, location)));
}

static COLD void arrange(struct team *team, unsigned size, enum bind_policy policy,
                         const struct placement *primary) {
    team_arrange(team, &(struct arrangement){size, policy, *primary});
}

// Teams of one are kept apart, so that an inactive region does not change which workers the
// regions inside it get.
ALWAYS_INLINE struct team *region_take_team(struct thread *self, unsigned size,
                                            enum bind_policy policy) {
    const struct placement *primary = &self->member->placement;
    struct team *team = size > 1 ? take_spare(self, &self->spare_teams) : NULL;
    if (likely(team)) {
        if (unlikely(!is_arranged(team, size, policy, primary)))
            arrange(team, size, policy, primary);
        if (likely(team->size > 1)) return team;
        keep_spare(&self->spare_teams, team);
    }
    team = take_spare(self, &self->spare_serial_teams);
    if (!team) fatal("out of memory for a team");
    if (unlikely(!is_arranged(team, 1, policy, primary))) arrange(team, 1, policy, primary);
    return team;
}

ALWAYS_INLINE void region_describe(struct thread *self, struct team *team,
                                   const struct surroundings *around) {
    UPDATE(team->level, around->level);
    UPDATE(team->active_level, around->active_level);
    UPDATE(team->is_league, around->is_league);
    UPDATE(team->is_initial, !around->group);
    UPDATE(team->group, around->group ? around->group : &team->own_group);
    UPDATE(team->outer, self->member == no_thread.member ? NULL : self->member);
    UPDATE(team->encountering, self->task);
    if (memcmp(&team->icvs, &around->icvs, sizeof team->icvs) != 0) team->icvs = around->icvs;
    if (team->size > 1) UPDATE(team->fp_mode, fp_mode_get());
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
    unsigned reserved = 0;
    if (unlikely(icvs->thread_limit != NO_THREAD_LIMIT)) {
        reserved = reserve_workers(outer->group, icvs->thread_limit, size - 1);
        size = reserved + 1;
    }
    enum bind_policy policy = icv_bind(self);
    if (policy != BIND_FALSE && clauses->bind != BIND_FALSE) policy = clauses->bind;

    struct team *team = region_take_team(self, size, policy);
    team->reserved = reserved;
    if (team->size == 1)
        task_set_floors(team_member(team, 0), clauses->queues_alone || settings.max_task_priority);
    struct surroundings around = {.icvs = *icvs,
                                  .group = outer->group,
                                  .level = outer->level + 1,
                                  .active_level = outer->active_level + (team->size > 1)};
    descend(&around.icvs, clauses);
    if (unlikely(clauses->bind != BIND_FALSE) && clauses->bind_is_inherited &&
        around.level >= settings.bind_levels)
        around.icvs.inherited_bind = policy;
    region_describe(self, team, &around);
    if (unlikely(settings.display_affinity))
        affinity_plan_display(self, team, clauses->displays_on_stderr ? stderr : stdout);
    if (unlikely(hooks_on)) {
        team->program_calls_body = clauses->program_calls_body;
        hooks_emit(EVENT_REGION_BEGIN, caller, team, wanted);
    }
    return team;
}

static void launch_children(struct seat *seat, const struct work *work) {
    if (!seat->child_count) return;
    for (unsigned i = 0; i < seat->child_count; i++)
        worker_post(member_of(seat->children[i]), work);
    fence_seq_cst();
    for (unsigned i = 0; i < seat->child_count; i++) waiter_wake(&seat->children[i]->waiter);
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

void member_enter(struct thread *self, struct member *member, struct work *work) {
    launch_children(&member->seat, work);
    if (unlikely(member->rearranged)) member_rearrange(member);
    member->victims.region++;
    member->cursor.next_base = 0;
    self->member = member;
    self->task = &member->implicit;
    if (member_number(member) == 0) {
        // An earlier region at this depth may have had another policy.
        thread_move(self, member->placement.place);
    } else if (unlikely(fp_mode_get() != member->team->fp_mode) && settings.inherit_fp_mode) {
        fp_mode_set(member->team->fp_mode);
    }
    if (unlikely(!member->plain || hooks_on || settings.display_affinity) &&
        (task_watched() || settings.display_affinity))
        announce_implicit_task(self, work);
}

// What a short region writes last, such as a reduction's result, often lies in the primary thread's
// frame, where the first argument points. Fetched during the wait, it comes back beside the join
// instead of after it.
static const void *likely_result(const struct launch *launch) {
    enum { NEARBY = 64 * 1024 };
    const void *argument = launch->work.arguments[0].pointer;
    return (uintptr_t)argument - (uintptr_t)&argument < NEARBY ? argument : launch;
}

// The join has its own words: threads of a cancelled region have not all met the same barriers.
static void join_children(struct thread *self) {
    struct seat *seat = &self->member->seat;
    for (unsigned i = 0; i < seat->child_count; i++) {
        const struct launch *launch = &member_of(seat->children[i])->launch;
        const void *result = likely_result(launch);
        uint32_t go = load_relaxed(&launch->go);
        struct wait wait = wait_begin(&seat->waiter, SLEEP_ANY_TASK);
        while (load_acquire(&launch->joined) != go) {
            if (!wait.timed) __builtin_prefetch(result);
            work_or_pause(self, &wait, NULL);
        }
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
    member_enter(self, team_member(team, 0), work);
}

static void tidy(struct team *team) {
    if (load_relaxed(&team->has_tasks)) store_relaxed(&team->has_tasks, false);
    if (unlikely(load_relaxed(&team->cancelled_at) | load_relaxed(&team->loop_cancelled_at))) {
        store_relaxed(&team->cancelled_at, 0);
        store_relaxed(&team->loop_cancelled_at, 0);
        team->arrangement.size = 0;
    }
    if (unlikely(team->reserved)) {
        sub_relaxed(&team->group->workers, team->reserved);
        team->reserved = 0;
    }
}

void region_end(struct thread *self, const void *caller) {
    struct member *member = self->member;
    struct team *team = member->team;
    member_leave(self, caller);
    tidy(team);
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
