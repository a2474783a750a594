#include "core/league.h"

#include "core/region.h"
#include "core/task/spawn.h"

// Teams cannot wait for each other, so a large league takes turns on fewer threads. A league of up
// to this many always gets a thread for each team.
enum { SMALL_LEAGUE = 16 };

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
    // The thread stays where it is, and one that is not yet bound stays so until its first region.
    struct placement here = self->member->placement;
    here.place = self->place;
    struct team *team = region_take_team(self, 1, BIND_FALSE);
    team->arrangement.size = 0;
    team_member(team, 0)->placement = here;
    task_set_floors(team_member(team, 0), false);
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
    unsigned num_teams, default_size;
};

static void run_teams(struct thread *self, const struct work *share) {
    const struct league *league = share->arguments[0].pointer;
    struct team *threads = self->member->team;
    for (uint64_t i = member_number(self->member); i < league->num_teams; i += threads->size) {
        struct contention_group group = {.default_size = league->default_size,
                                         .team_number = i,
                                         .num_teams = league->num_teams,
                                         .league = threads->size > 1 ? threads : NULL};
        enter_initial_region(self, &threads->icvs, &group);
        league->work->invoke(self, league->work);
        initial_region_end(self);
    }
}

void league_run(struct thread *self, unsigned num_teams, unsigned thread_limit,
                const struct work *work, const void *caller) {
    if (!num_teams) num_teams = max_u64(league_num_teams(), 1);
    if (!thread_limit) thread_limit = league_thread_limit();
    unsigned cpus = default_team_size();
    unsigned size = min_u64(num_teams, max_u64(cpus, SMALL_LEAGUE));
    struct team *team =
        region_take_team(self, size, icv_bind(self) == BIND_FALSE ? BIND_FALSE : BIND_SPREAD);

    const struct team *outer = self->member->team;
    struct surroundings around = {.icvs = *self->task->icvs,
                                  .group = outer->group,
                                  .level = outer->level,
                                  .active_level = outer->active_level,
                                  .is_league = true};
    if (thread_limit) around.icvs.thread_limit = min_u64(thread_limit, NO_THREAD_LIMIT);
    // Sizes meant for a GPU, or for one team, would otherwise ask for the square of the CPUs.
    unsigned share = max_u64(cpus / team->size, 1);
    if (num_teams > SMALL_LEAGUE) around.icvs.num_threads = min_u64(icv_num_threads(self), share);
    region_describe(self, team, &around);
    team->program_calls_body = false;
    EMIT(EVENT_REGION_BEGIN, caller, team, num_teams);

    // Unless the program says how large its teams are, they share the CPUs out.
    struct league league = {
        .work = work, .num_teams = num_teams, .default_size = thread_limit ? 0 : share};
    region_run(self, team, &(struct work){run_teams, work->function, {{&league}}}, caller);
}
