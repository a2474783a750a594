// Tells a collector what libomp tells it under KMP_FORKJOIN_FRAMES_MODE=3, and in the same words.
#include <stdio.h>
#include <stdlib.h>

#include "base/vector.h"
#include "core/thread.h"
#include "tools/itt/collector.h"
#include "tools/itt/itt.h"

// A task that the thread has begun and not ended.
struct level {
    const void *awaited; // The collector's object for the wait that it is in, or NULL.
    bool is_in_barrier;
    const char *barrier_source;
    uint64_t interrupted_at; // When it began to run another task in that barrier.
    unsigned barriers, taskwaits;
    // Of its last worksharing construct, since its last barrier.
    const char *barrier_type, *work_source;
    bool has_reduced, has_ordered, is_in_single;
    int single_mark;
};

static _Thread_local struct {
    VECTOR(struct level) levels;
    const char *source; // Of the entry point that returns to `caller`.
    const void *caller;
} own;

// GCC passes no source, and libomp then says this.
static const char *source_of(const void *caller) {
    return caller && caller == own.caller && own.source ? own.source : ";unknown;unknown;0;0;;";
}

// Frames must not overlap, so only the outermost teams of several threads have them.
static bool has_frames(const struct team *team) {
    const struct team *outer = team->outer ? team->outer->team : NULL;
    return team->size > 1 && !team->is_league && outer && !outer->active_level &&
           team->group->num_teams == 1;
}

static void name_thread(const struct thread *self, bool is_worker) {
    char name[40];
    int length = snprintf(name, sizeof name, "OMP %s Thread #%d", is_worker ? "Worker" : "Primary",
                          self->id);
    if (itt.thr_name_set) {
        itt.thr_name_set(name, length);
    } else {
        ITT(thread_set_name, name);
    }
}

static void begin_region(struct team *team, const void *caller) {
    if (team->size == 1) return;
    uint64_t now = itt_now();
    team->tools.itt =
        (struct team_itt){.source = source_of(caller),
                          .began_at = now,
                          .frame_began_at = now,
                          .stack = itt.stack_caller_create ? itt.stack_caller_create() : NULL};
}

static void end_region(struct team *team) {
    const struct team_itt *region = &team->tools.itt;
    if (team->size == 1) return;
    ITT(stack_caller_destroy, region->stack);
    if (has_frames(team))
        collector_add_frame(region->source, team->size, region->began_at, region->frame_began_at);
}

static void end_single(struct level *level) {
    if (level->is_in_single) ITT(mark_off, level->single_mark);
    level->is_in_single = false;
}

static void begin_work(struct level *level, const struct member *member, enum work_kind kind,
                       const struct work_size *size, const char *source) {
    if (kind == WORK_TASKLOOP || kind == WORK_SCOPE || kind == WORK_DISTRIBUTE) return;
    end_single(level); // GCC makes no call at the end of one.
    level->work_source = source;
    level->has_ordered = false;
    level->barrier_type = kind == WORK_LOOP       ? "OMP For Barrier"
                          : kind == WORK_SECTIONS ? "OMP Sections Barrier"
                                                  : "OMP Single Barrier";
    if (kind == WORK_SINGLE_EXECUTOR) {
        level->single_mark = collector_mark("OMP Single-", source);
        level->is_in_single = true;
    }
    if (member_number(member) || !has_frames(member->team)) return;
    if (kind != WORK_LOOP && kind != WORK_SECTIONS) {
        collector_add_metadata(METADATA_SINGLE, source, NULL, 0);
        return;
    }
    // The schedules are static, dynamic, guided and any other, from 0.
    uint64_t threads = member_team_size(member), chunk = size->chunk;
    if (!chunk)
        chunk = size->schedule == SCHEDULE_STATIC ? (size->count + threads - 1) / threads : 1;
    const uint64_t figures[] = {size->schedule - SCHEDULE_STATIC, size->count, chunk};
    collector_add_metadata(METADATA_LOOP, source, figures, COUNT_OF(figures));
}

// The times at which a team's threads arrive are added up. Two sums take turns, since a thread may
// come to the next barrier before the primary thread has read this one's.
static _Atomic uint64_t *arrivals(const struct level *level, struct team *team) {
    return &team->tools.itt.arrivals[level->barriers % 2];
}

static const char *barrier_type(const struct level *level, enum sync_kind kind) {
    if (kind == SYNC_BARRIER_JOIN) return "OMP Join Barrier";
    if (kind == SYNC_BARRIER_EXPLICIT) return "OMP Explicit Barrier";
    return kind == SYNC_BARRIER_WORKSHARE && level->barrier_type ? level->barrier_type
                                                                 : "OMP Barrier";
}

// Collectors know a wait by an address, and want another for the next. Any inside the team serve.
static void begin_barrier(struct level *level, struct team *team, enum sync_kind kind,
                          const char *source) {
    if (kind == SYNC_BARRIER_JOIN) ITT(stack_callee_leave, team->tools.itt.stack);
    level->awaited = (const char *)team + level->barriers % sizeof *team;
    level->is_in_barrier = true;
    ITT(sync_create, level->awaited, barrier_type(level, kind), source, true);
    ITT(sync_releasing, level->awaited);
    ITT(sync_prepare, level->awaited);
    add_relaxed(arrivals(level, team), itt_now());
}

static void end_barrier(struct level *level, const struct member *member, const char *source) {
    struct team *team = member->team;
    ITT(sync_acquired, level->awaited);
    if (member_number(member) == 0 && has_frames(team)) {
        uint64_t begin = team->tools.itt.frame_began_at, now = itt_now();
        uint64_t waited = team->size * now - exchange_relaxed(arrivals(level, team), 0);
        // In a cancelled region not every thread has come.
        if (waited > team->size * (now - team->tools.itt.began_at)) waited = 0;
        const uint64_t figures[] = {begin, now, waited, level->has_reduced};
        collector_add_metadata(METADATA_IMBALANCE, NULL, figures, COUNT_OF(figures));
        collector_add_frame(source, 0, begin, now);
        team->tools.itt.frame_began_at = now;
    }
    *level = (struct level){.barriers = level->barriers + 1, .taskwaits = level->taskwaits};
}

static void synchronize(struct level *level, const struct thread *self, bool begins,
                        enum sync_kind kind, const void *caller) {
    struct team *team = self->member->team;
    bool is_barrier = kind <= SYNC_BARRIER_JOIN;
    if (is_barrier) end_single(level);
    if (kind == SYNC_REDUCTION) {
        level->has_reduced = true;
    } else if (team->size == 1) {
        return;
    } else if (is_barrier) {
        const char *source = kind == SYNC_BARRIER_JOIN ? team->tools.itt.source
                             : begins                  ? source_of(caller)
                                                       : level->barrier_source;
        level->barrier_source = source;
        begins ? begin_barrier(level, team, kind, source)
               : end_barrier(level, self->member, source);
    } else if (begins) {
        level->awaited = (const char *)self->task + level->taskwaits++ % sizeof *self->task;
        ITT(sync_create, level->awaited, "OMP Taskwait", source_of(caller), false);
        ITT(sync_prepare, level->awaited);
    } else {
        ITT(sync_acquired, level->awaited);
        ITT(sync_destroy, level->awaited);
        level->awaited = NULL;
    }
}

// A thread that runs a task does not wait, so it counts as having arrived that much later.
static void interrupt(struct level *level) {
    if (level->awaited) ITT(sync_cancel, level->awaited);
    if (level->is_in_barrier) level->interrupted_at = itt_now();
}

static void resume(struct level *level, struct team *team) {
    if (level->is_in_barrier) add_relaxed(arrivals(level, team), itt_now() - level->interrupted_at);
    if (level->awaited) ITT(sync_prepare, level->awaited);
}

// A test that fails has no event, so the collector hears only of those that succeed.
static void use_lock(struct level *level, enum event event, const void *lock, enum mutex_kind kind,
                     const void *caller) {
    bool is_test = kind == MUTEX_TEST_LOCK || kind == MUTEX_TEST_NEST_LOCK;
    if (event == EVENT_MUTEX_INIT) ITT(sync_create, lock, "OMP Lock", NULL, false);
    if (event == EVENT_MUTEX_DESTROY) ITT(sync_destroy, lock);
    if (event == EVENT_MUTEX_REQUEST) {
        if (kind == MUTEX_CRITICAL) collector_introduce(lock, "OMP Critical", source_of(caller));
        if (kind == MUTEX_ATOMIC) collector_introduce(lock, "OMP Atomic", NULL);
        if (kind == MUTEX_ORDERED && level && !level->has_ordered) {
            ITT(sync_create, lock, "OMP Ordered", level->work_source, false);
            level->has_ordered = true;
        }
    }
    if (event == (is_test ? EVENT_MUTEX_ACQUIRED : EVENT_MUTEX_REQUEST)) ITT(sync_prepare, lock);
    if (event == EVENT_MUTEX_ACQUIRED) ITT(sync_acquired, lock);
    if (event == EVENT_MUTEX_RELEASE) ITT(sync_releasing, lock);
}

static void on_task_event(struct level *level, const struct thread *self, enum event event,
                          const void *caller, const void *object, uintptr_t detail) {
    switch (event) {
    case EVENT_TASK_BEGIN:
        interrupt(level);
        VECTOR_PUSH(own.levels, (struct level){0});
        break;
    case EVENT_TASK_END:
        if (--own.levels.count) resume(level - 1, self->member->team);
        break;
    case EVENT_IMPLICIT_TASK_END: own.levels.count--; break;
    case EVENT_WORK_BEGIN:
        begin_work(level, self->member, detail, object, source_of(caller));
        break;
    case EVENT_WORK_END:
        if (detail == WORK_SINGLE_EXECUTOR) end_single(level);
        break;
    case EVENT_SYNC_BEGIN:
    case EVENT_SYNC_END: synchronize(level, self, event == EVENT_SYNC_BEGIN, detail, caller); break;
    default: break;
    }
}

static void tell_collector(enum event event, const void *caller, const void *object,
                           uintptr_t detail) {
    const struct thread *self = thread_peek();
    struct level *level = own.levels.count ? &VECTOR_LAST(own.levels) : NULL;
    switch (event) {
    case EVENT_SOURCE:
        own.source = object;
        own.caller = caller;
        break;
    case EVENT_THREAD_BEGIN: name_thread(self, detail); break;
    case EVENT_THREAD_END:
        free(own.levels.at);
        own = (__typeof__(own)){0};
        break;
    case EVENT_FORKED: collector_forked(); break;
    case EVENT_REGION_BEGIN: begin_region((struct team *)object, caller); break;
    case EVENT_REGION_END: end_region((struct team *)object); break;
    case EVENT_IMPLICIT_TASK_BEGIN:
        VECTOR_PUSH(own.levels, (struct level){0});
        if (self->member->team->size > 1)
            ITT(stack_callee_enter, self->member->team->tools.itt.stack);
        break;
    case EVENT_MUTEX_INIT:
    case EVENT_MUTEX_DESTROY:
    case EVENT_MUTEX_REQUEST:
    case EVENT_MUTEX_ACQUIRED:
    case EVENT_MUTEX_RELEASE: use_lock(level, event, object, detail, caller); break;
    default:
        if (level) on_task_event(level, self, event, caller, object, detail);
    }
}

// The mark has the version of the interface that libomp gives, by which a collector knows it.
void itt_attach(void) {
    if (!settings.itt_collector || !collector_load(settings.itt_collector)) return;
    collector_mark("OMP RTL Version 5.0.20140926:", "Heddle " HEDDLE_VERSION);
    hooks_listen(tell_collector);
}
