#include "core/league.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "core/region.h"
#include "core/task/spawn.h"
#include "core/worker.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/threads.h"

// A league of up to SMALL_LEAGUE teams has a thread for each. A larger one takes turns on fewer.
// One that runs in turn has TEAMS_IN_TURN teams when nothing sets their number.
enum { SMALL_LEAGUE = 16, TEAMS_IN_TURN = 3 };

static _Atomic unsigned set_num_teams, set_thread_limit;

unsigned league_num_teams(void) {
    unsigned value = load_relaxed(&set_num_teams);
    return value ? value : settings.num_teams;
}

unsigned league_thread_limit(void) {
    unsigned value = load_relaxed(&set_thread_limit);
    return value ? value : settings.teams_thread_limit;
}

void league_set_num_teams(unsigned num_teams) { store_relaxed(&set_num_teams, num_teams); }
void league_set_thread_limit(unsigned limit) { store_relaxed(&set_thread_limit, limit); }

static void enter_initial_region(struct thread *self, const struct icvs *icvs,
                                 const struct contention_group *group) {
    struct team *team = region_take_staying_team(self);
    team->own_group = *group;
    region_describe(self, team, &(struct surroundings){.icvs = *icvs});
    region_launch(self, team, NULL);
}

void initial_region_begin(struct thread *self, const struct icvs *icvs) {
    enter_initial_region(self, icvs, &(struct contention_group){.num_teams = 1});
}

void initial_region_end(struct thread *self) { region_end(self, NULL); }

void first_region_open(struct thread *self) {
    struct icvs icvs = icvs_initial();
    self->member = no_thread.member;
    initial_region_begin(self, &icvs);
}

void first_region_announce(struct thread *self) {
    if (task_watched()) self->task->flags |= TASK_WATCHED;
    EMIT(EVENT_IMPLICIT_TASK_BEGIN, NULL, self->task, 0);
}

struct league {
    const struct work *work;
    struct team *threads;
    unsigned num_teams, default_size;
    _Atomic uint64_t next_team; // The first that no thread has claimed; any thread raises it.
    _Atomic uint32_t ended;     // The primary thread sets it, for the watcher.
};

static void invoke_team(void *work) { ((const struct work *)work)->invoke(thread_peek(), work); }

static void run_team(struct thread *self, const struct league *league, unsigned number) {
    struct team *threads = league->threads;
    struct contention_group group = {.default_size = league->default_size,
                                     .team_number = number,
                                     .num_teams = league->num_teams,
                                     .league = threads->size > 1 ? threads : NULL};
    enter_initial_region(self, &threads->icvs, &group);
    hooks_call_body(invoke_team, (void *)league->work);
    initial_region_end(self);
}

// Tools count on a fixed share for each thread.
static void run_teams(struct thread *self, const struct work *share) {
    struct league *league = share->arguments[0].pointer;
    for (uint64_t i = member_number(self->member); i < league->num_teams;
         i = hooks_exact ? i + league->threads->size : add_relaxed(&league->next_team, 1))
        run_team(self, league, i);
}

static void *run_spare_thread(void *argument) {
    struct league *league = argument;
    for (uint64_t i; (i = add_relaxed(&league->next_team, 1)) < league->num_teams;)
        run_team(thread_current(), league, i);
    return NULL;
}

// Teams that wait for each other work on libomp, which runs all of a league's at once. So when no
// team has ended for a long while, the league gets as many threads again.
static void *watch_league(void *argument) {
    enum { PATIENCE_PER_THREAD_NS = 10 * MILLISECOND };
    struct league *league = argument;
    os_thread *spares = NULL;
    unsigned count = 0;
    for (uint64_t seen; (seen = load_relaxed(&league->next_team)) < league->num_teams;) {
        unsigned running = league->threads->size + count;
        for (unsigned i = 0; i < running && !load_relaxed(&league->ended); i++)
            futex_wait(&league->ended, false, PATIENCE_PER_THREAD_NS);
        if (load_relaxed(&league->next_team) != seen) continue;
        unsigned wanted = count + min_u64(running, league->num_teams - seen);
        spares = reallocate(spares, wanted, sizeof *spares, "the threads of a league");
        while (count < wanted &&
               !os_thread_start(&spares[count], worker_stack_size(), run_spare_thread, league))
            count++;
    }
    while (count > 0) os_thread_join(spares[--count]);
    free(spares);
    return NULL;
}

static void run_league(struct thread *self, struct league *league, const void *caller) {
    struct team *threads = league->threads;
    os_thread watcher;
    bool watched = threads->size > 1 && threads->size < league->num_teams && !hooks_exact &&
                   !os_thread_start(&watcher, os_default_stack_size(), watch_league, league);
    struct work share = {run_teams, league->work->function, {{league}}};
    region_launch(self, threads, &share);
    share.invoke(self, &share);
    if (watched) {
        store_relaxed(&league->ended, true);
        futex_wake(&league->ended);
        os_thread_join(watcher);
    }
    region_end(self, caller);
}

void league_run(struct thread *self, struct league_clauses clauses, const struct work *work,
                const void *caller) {
    unsigned num_teams = clauses.num_teams ? clauses.num_teams : league_num_teams();
    if (!num_teams) num_teams = clauses.in_turn ? TEAMS_IN_TURN : 1;
    unsigned thread_limit = clauses.thread_limit ? clauses.thread_limit : league_thread_limit();
    unsigned cpus = default_team_size(), size = 1;
    unsigned most_threads = clauses.in_turn ? 0 : settings.league_threads;
    if (most_threads) {
        size = num_teams = min_u64(num_teams, most_threads);
    } else if (!clauses.in_turn) {
        size = min_u64(num_teams, max_u64(cpus, SMALL_LEAGUE));
    }
    if (size > 1) folding_stop(self);
    enum bind_policy policy = icv_bind(self) == BIND_FALSE ? BIND_FALSE : settings.league_bind;
    struct team *team = clauses.in_turn ? region_take_staying_team(self)
                                        : region_take_team(self, size, policy, false);

    const struct team *outer = self->member->team;
    struct surroundings around = {.icvs = *self->task->icvs,
                                  .group = outer->group,
                                  .level = outer->level,
                                  .active_level = outer->active_level,
                                  .is_league = true};
    if (thread_limit) around.icvs.thread_limit = min_u64(thread_limit, NO_THREAD_LIMIT);
    if (most_threads)
        around.icvs.thread_limit = min_u64(around.icvs.thread_limit, most_threads / num_teams);
    // Sizes meant for a GPU, or for one team, would otherwise ask for the square of the CPUs.
    unsigned share = max_u64(cpus / team->size, 1);
    if (size > 1 && num_teams > SMALL_LEAGUE)
        around.icvs.num_threads = min_u64(icv_num_threads(self), share);
    region_describe(self, team, &around);
    team->program_calls_body = false;
    EMIT(EVENT_REGION_BEGIN, caller, team, num_teams);

    // Unless the program says how large its teams are, they share the CPUs out.
    struct league league = {.work = work,
                            .threads = team,
                            .num_teams = num_teams,
                            .default_size = thread_limit ? 0 : share,
                            .next_team = team->size};
    run_league(self, &league, caller);
}
