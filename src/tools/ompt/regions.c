// Threads, parallel and teams regions, and their implicit and initial tasks.
//
// The core runs a league on a team of threads, each of which takes one initial task after another.
// The tool is shown only the initial tasks, and each thread's last one lasts until the league
// joins.
#include <stdlib.h>

#include "base/alloc.h"
#include "os/clock.h"
#include "tools/ompt/events.h"
#include "tools/ompt/sanitizer.h"

static struct team_ompt *region_of(struct team *team) { return &team->tools.ompt; }

// Its first member is a uint64_t.
static ompt_data_t *data_of(struct team_ompt *region) { return (ompt_data_t *)&region->data; }

void on_thread_begin(bool is_worker) {
    struct thread_record *thread = allocate_lines(sizeof *thread, "a tool's data");
    thread->records.block_size = align_up(sizeof(struct task_record), CACHE_LINE);
    thread->calls = allocate_zeroed(1, sizeof *thread->calls, "a tool's data");
    store_release(&this_thread, thread);
    DISPATCH(thread_begin, is_worker ? ompt_thread_worker : ompt_thread_initial, &thread->data);
}

void on_thread_end(void) {
    struct thread_record *thread = record_of_thread();
    if (!thread) return;
    DISPATCH(thread_end, &thread->data);
    store_relaxed(&this_thread, NULL);
    fence_compiler();
    pool_destroy(&thread->records);
    free(thread->calls);
    free(thread);
}

static int region_flags(const struct team *team) {
    return (int)((team->is_league ? ompt_parallel_league : ompt_parallel_team) |
                 (team->program_calls_body ? ompt_parallel_invoker_program
                                           : ompt_parallel_invoker_runtime));
}

void on_region_begin(struct task_record *task, struct team *team, unsigned requested,
                     const void *caller) {
    struct team_ompt *region = region_of(team);
    *region = (struct team_ompt){.encountering = task};
    record_enter_runtime(task, caller);
    record_set_state(task, ompt_state_overhead, NULL);
    DISPATCH(parallel_begin, &task->data, &task->frame, data_of(region), requested,
             region_flags(team), caller);
    if (team->is_league) sanitizer_release(data_of(region));
}

void on_region_end(struct task_record *task, struct team *team, const void *caller) {
    struct team_ompt *region = region_of(team);
    if (team->is_league) sanitizer_acquire(&region->encountering);
    DISPATCH(parallel_end, data_of(region), &task->data, region_flags(team), caller);
    record_resume_work(task);
    record_leave_runtime(task);
}

// The threads that run the league that an initial region belongs to, or NULL.
static struct team *league_of(const struct team *team) {
    return team->is_initial && team->outer && team->outer->team->is_league ? team->outer->team
                                                                           : NULL;
}

// Tools store into an initial task's region, so the teams of a league each have their own copy.
static struct task_record *create_initial_task(const struct team *team) {
    struct task_record *task = record_create(ompt_task_initial);
    struct team *league = league_of(team);
    task->parallel = &task->initial_parallel;
    task->team_size = 1;
    task->below = league ? region_of(league)->encountering : current_record();
    if (league) {
        task->initial_parallel = *data_of(region_of(league));
        task->team_size = team->group->num_teams;
        task->thread_number = team->group->team_number;
        task->is_on_own_stack = member_number(team->outer) != 0;
        task->in_league = true;
        sanitizer_acquire(&region_of(league)->data);
    } else if (task->below) {
        record_enter_runtime(task->below, NULL);
    }
    return task;
}

static struct task_record *create_implicit_task(const struct member *member) {
    struct task_record *task = record_create(ompt_task_implicit);
    struct team_ompt *region = region_of(member->team);
    task->parallel = data_of(region);
    task->team_size = member_team_size(member);
    task->thread_number = member_number(member);
    task->below = region->encountering;
    task->is_on_own_stack = task->thread_number != 0;
    return task;
}

// The specification gives an initial task outside a league the index 1.
static unsigned index_of(const struct task_record *task) {
    return task->flags & ompt_task_initial && !task->in_league ? 1 : task->thread_number;
}

void on_implicit_task_begin(void) {
    const struct member *member = thread_peek()->member;
    const struct team *team = member->team;
    if (team->is_league || !record_of_thread()) return;
    struct task_record *task =
        team->is_initial ? create_initial_task(team) : create_implicit_task(member);
    if (!task->below) record_resume_work(task);
    set_current_record(task);
    DISPATCH(implicit_task, ompt_scope_begin, task->parallel, &task->data, task->team_size,
             index_of(task), task->flags);
}

void end_implicit_task(struct task_record *task) {
    end_open_single(task);
    record_end_body(task);
    DISPATCH(implicit_task, ompt_scope_end, NULL, &task->data, 0, index_of(task), task->flags);
    set_current_record(task->is_on_own_stack ? NULL : task->below);
    if (task->flags & ompt_task_initial && !task->in_league && task->below)
        record_leave_runtime(task->below);
    record_free(task);
}

void on_implicit_task_end(struct task_record *task) {
    const struct team *team = thread_peek()->member->team;
    struct team *league = league_of(team);
    if (league) {
        sanitizer_release(&region_of(league)->encountering);
        if (task->team_size - task->thread_number <= league->size) return;
    }
    end_implicit_task(task);
}

// No barrier completes in a cancelled region. But no thread may end its implicit task while
// another can still make a task, which it might then steal.
static void await_cancelled_team(const struct member *member) {
    enum { POLL_NS = 50 * MICROSECOND };
    _Atomic unsigned *finished = &region_of(member->team)->finished;
    add_acq_rel(finished, 1);
    while (load_acquire(finished) < member_team_size(member)) os_sleep_ns(POLL_NS);
}

void on_join(struct task_record *task, ompt_scope_endpoint_t endpoint, const void *caller) {
    const struct member *member = thread_peek()->member;
    if (endpoint == ompt_scope_end && load_acquire(&member->team->cancellation.region) &&
        !member->alone)
        await_cancelled_team(member);
    report_wait(task, endpoint,
                member->team->is_league ? ompt_sync_region_barrier_teams
                                        : ompt_sync_region_barrier_implicit_parallel,
                caller);
    if (endpoint == ompt_scope_end) record_set_state(task, ompt_state_overhead, NULL);
}
