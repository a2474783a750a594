// Routines about threads, teams and tasks, and the control variables that steer them.
//
// A question that needs no control variable starts the runtime only for a tool.
#include "abi/omp/routine.h"
#include "base/message.h"
#include "core/league.h"
#include "core/task/detach.h"

static const struct icvs *icvs(void) { return thread_current()->task->icvs; }
static struct icvs *changed_icvs(void) { return icvs_modify(thread_current()); }
static const struct team *team(void) { return thread_for_query()->member->team; }

static const struct settings *loaded_settings(void) {
    thread_for_query();
    settings_load();
    return &settings;
}

// Where the thread stands.

ROUTINE("OMP_1.0", int, omp_get_thread_num, void) {
    return (int)member_number(thread_for_query()->member);
}

ROUTINE("OMP_1.0", int, omp_get_num_threads, void) {
    return (int)member_team_size(thread_for_query()->member);
}

ROUTINE("OMP_1.0", int, omp_in_parallel, void) { return team()->active_level > 0; }
ROUTINE("OMP_3.0", int, omp_get_level, void) { return (int)team()->level; }
ROUTINE("OMP_3.0", int, omp_get_active_level, void) { return (int)team()->active_level; }
ROUTINE("OMP_4.0", int, omp_get_team_num, void) { return (int)team()->group->team_number; }
ROUTINE("OMP_4.0", int, omp_get_num_teams, void) { return (int)team()->group->num_teams; }

// NULL for a level that does not exist.
static const struct member *ancestor(int level) {
    struct member *member = thread_for_query()->member;
    return level < 0 || level > (int)member->team->level ? NULL : member_ancestor(member, level);
}

ROUTINE("OMP_3.0", int, omp_get_ancestor_thread_num, int level) {
    const struct member *member = ancestor(level);
    return member ? (int)member_number(member) : -1;
}

ROUTINE("OMP_3.0", int, omp_get_team_size, int level) {
    const struct member *member = ancestor(level);
    return member ? (int)member_team_size(member) : -1;
}

// The size and nesting of teams.

ROUTINE("OMP_1.0", void, omp_set_num_threads, int count) {
    changed_icvs()->num_threads = count < 1 ? 1 : min_u64(count, MAX_THREADS);
}

ROUTINE("OMP_1.0", int, omp_get_max_threads, void) {
    return (int)icv_num_threads(thread_current());
}

ROUTINE("OMP_1.0", int, omp_get_num_procs, void) {
    thread_for_query();
    return (int)placement_num_cpus();
}

ROUTINE("OMP_3.0", int, omp_get_thread_limit, void) { return (int)icvs()->thread_limit; }
ROUTINE("OMP_1.0", void, omp_set_dynamic, int dynamic) { changed_icvs()->dynamic = dynamic; }
ROUTINE("OMP_1.0", int, omp_get_dynamic, void) { return icvs()->dynamic; }

LLVM_FORM(void, omp_set_max_active_levels, int levels) {
    if (levels >= 0)
        changed_icvs()->max_active_levels = levels;
    else
        WARN_ONCE("omp_set_max_active_levels(%d) is ignored: the value is negative", levels);
}

LLVM_FORM(int, omp_get_max_active_levels, void) { return (int)icvs()->max_active_levels; }
LLVM_FORM(int, omp_get_supported_active_levels, void) {
    thread_for_query();
    return MAX_ACTIVE_LEVELS;
}
LLVM_FORM(int, omp_get_nested, void) { return icvs()->max_active_levels > 1; }

GNU_FORM("OMP_3.0", void, omp_set_max_active_levels, int levels) {
    llvm_omp_set_max_active_levels(levels < GNU_ACTIVE_LEVELS ? levels : GNU_ACTIVE_LEVELS);
}

GNU_FORM("OMP_3.0", int, omp_get_max_active_levels, void) {
    return (int)min_u64(icvs()->max_active_levels, GNU_ACTIVE_LEVELS);
}

GNU_FORM("OMP_5.0.1", int, omp_get_supported_active_levels, void) {
    thread_for_query();
    return GNU_ACTIVE_LEVELS;
}

GNU_FORM("OMP_1.0", int, omp_get_nested, void) {
    unsigned levels = routine_omp_get_max_active_levels();
    return levels > 1 && levels > team()->active_level;
}

ROUTINE("OMP_1.0", void, omp_set_nested, int nested) {
    changed_icvs()->max_active_levels =
        nested ? MAX_ACTIVE_LEVELS : min_u64(icvs()->max_active_levels, 1);
}

ROUTINE("OMP_4.0", omp_proc_bind_t, omp_get_proc_bind, void) {
    return (omp_proc_bind_t)icv_bind(thread_current());
}

// Leagues. A value of 0 takes back an earlier call.

static bool is_count(const char *routine, int value) {
    thread_for_query();
    if (value < 0) warn_user("%s(%d) is ignored: the value is negative", routine, value);
    return value >= 0;
}

ROUTINE("OMP_5.1", void, omp_set_num_teams, int count) {
    if (is_count("omp_set_num_teams", count)) league_set_num_teams(count);
}

ROUTINE("OMP_5.1", void, omp_set_teams_thread_limit, int limit) {
    if (is_count("omp_set_teams_thread_limit", limit)) league_set_thread_limit(limit);
}

ROUTINE("OMP_5.1", int, omp_get_max_teams, void) {
    loaded_settings();
    return (int)league_num_teams();
}

ROUTINE("OMP_5.1", int, omp_get_teams_thread_limit, void) {
    loaded_settings();
    return (int)league_thread_limit();
}

// The schedule of `runtime` loops.

ROUTINE("OMP_3.0", void, omp_set_schedule, omp_sched_t modified, int chunk) {
    unsigned kind = modified & ~omp_sched_monotonic;
    if (kind < omp_sched_static || kind > omp_sched_auto) {
        WARN_ONCE("omp_set_schedule is ignored: %u is not a kind of schedule", kind);
        return;
    }
    struct icvs *changed = changed_icvs();
    changed->schedule = kind;
    changed->schedule_monotonic = modified & omp_sched_monotonic;
    changed->schedule_chunk = chunk > 0 && kind != omp_sched_auto ? chunk : 0;
}

static void get_schedule(omp_sched_t *modified, int *chunk, enum schedule_kind unset) {
    const struct icvs *current = icvs();
    unsigned kind = current->schedule ? current->schedule : unset;
    *modified = (omp_sched_t)(kind | (current->schedule_monotonic ? omp_sched_monotonic : 0));
    *chunk = current->schedule_chunk ? current->schedule_chunk : kind != SCHEDULE_STATIC;
}

GNU_FORM("OMP_3.0", void, omp_get_schedule, omp_sched_t *kind, int *chunk) {
    get_schedule(kind, chunk, SCHEDULE_DYNAMIC);
}

LLVM_FORM(void, omp_get_schedule, omp_sched_t *kind, int *chunk) {
    get_schedule(kind, chunk, SCHEDULE_STATIC);
}

// Tasks and cancellation.

ROUTINE("OMP_3.1", int, omp_in_final, void) {
    return (thread_for_query()->task->flags & TASK_FINAL) != 0;
}

ROUTINE("OMP_5.2", int, omp_in_explicit_task, void) {
    return task_parent(thread_for_query()->task) != NULL;
}

ROUTINE("OMP_4.5", int, omp_get_max_task_priority, void) {
    return loaded_settings()->max_task_priority;
}

ROUTINE("OMP_4.0", int, omp_get_cancellation, void) { return loaded_settings()->cancellation; }

ROUTINE("OMP_5.0.1", void, omp_fulfill_event, omp_event_handle_t event) {
    if (!event) fatal("omp_fulfill_event: the handle is not that of an event");
    task_fulfill((struct task *)event, CALLER);
}

// The names that Intel's omp.h substitutes.
EXPORT_LLVM(routine_omp_set_num_threads, ompc_set_num_threads);
EXPORT_LLVM(routine_omp_set_dynamic, ompc_set_dynamic);
EXPORT_LLVM(routine_omp_set_nested, ompc_set_nested);
EXPORT_LLVM(llvm_omp_set_max_active_levels, ompc_set_max_active_levels);
EXPORT_LLVM(routine_omp_set_schedule, ompc_set_schedule);
EXPORT_LLVM(routine_omp_get_ancestor_thread_num, ompc_get_ancestor_thread_num);
EXPORT_LLVM(routine_omp_get_team_size, ompc_get_team_size);
