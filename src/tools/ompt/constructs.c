// Worksharing, barriers, taskwait, taskgroups and reductions.
#include "tools/ompt/events.h"

// A team of one takes a guided loop in one piece.
static ompt_work_t loop_type(enum schedule_kind schedule, unsigned team_size) {
    if (team_size == 1 && schedule != SCHEDULE_DYNAMIC) return ompt_work_loop_static;
    switch (schedule) {
    case SCHEDULE_STATIC: return ompt_work_loop_static;
    case SCHEDULE_DYNAMIC: return ompt_work_loop_dynamic;
    case SCHEDULE_GUIDED: return ompt_work_loop_guided;
    default: return ompt_work_loop_other;
    }
}

static const uint8_t work_types[] = {
    [WORK_SECTIONS] = ompt_work_sections,
    [WORK_SINGLE_EXECUTOR] = ompt_work_single_executor,
    [WORK_SINGLE_OTHER] = ompt_work_single_other,
    [WORK_DISTRIBUTE] = ompt_work_distribute,
    [WORK_TASKLOOP] = ompt_work_taskloop,
    [WORK_SCOPE] = ompt_work_scope,
};

static bool has_chunks(enum work_kind kind) {
    return kind == WORK_LOOP || kind == WORK_SECTIONS || kind == WORK_DISTRIBUTE;
}

void end_open_single(struct task_record *task) {
    if (task->single_caller) on_work_end(task, WORK_SINGLE_EXECUTOR, task->single_caller);
}

void on_work_begin(struct task_record *task, const struct work_size *size, enum work_kind kind,
                   const void *caller) {
    ompt_work_t type =
        kind == WORK_LOOP ? loop_type(size->schedule, task->team_size) : work_types[kind];
    if (kind != WORK_TASKLOOP) end_open_single(task);
    if (has_chunks(kind)) {
        task->loop = type;
        task->loop_caller = caller;
    } else if (kind == WORK_SINGLE_EXECUTOR) {
        task->single_caller = caller;
        task->taskgroups_at_single = task->taskgroups;
    } else if (kind == WORK_TASKLOOP) {
        task->taskloop = *size;
        task->taskloop_tasks = 0;
        record_enter_runtime(task, caller);
    }
    uint64_t count = *(const uint64_t *)size;
    DISPATCH(work, type, ompt_scope_begin, task->parallel, &task->data, count, caller);
}

void on_work_end(struct task_record *task, enum work_kind kind, const void *caller) {
    ompt_work_t type = work_types[kind];
    uint64_t count = 1;
    if (has_chunks(kind)) {
        // clang may name another kind at the end, or end a cancelled loop a second time.
        type = task->loop;
        if (!type) return;
        if (!caller) caller = task->loop_caller;
        task->loop = count = 0;
    } else if (kind == WORK_SINGLE_EXECUTOR) {
        task->single_caller = NULL;
    } else if (kind == WORK_TASKLOOP) {
        count = task->taskloop.count;
        task->taskloop.count = 0;
        record_leave_runtime(task);
    }
    DISPATCH(work, type, ompt_scope_end, task->parallel, &task->data, count, caller);
}

void on_chunk(struct task_record *task, const uint64_t bounds[2], enum work_kind kind) {
    ompt_dispatch_chunk_t chunk = {bounds[0], bounds[1] - bounds[0]};
    if (kind == WORK_SECTIONS) {
        for (uint64_t i = 0; i < chunk.iterations; i++)
            DISPATCH(dispatch, task->parallel, &task->data, ompt_dispatch_section,
                     (ompt_data_t){.ptr = (void *)task->loop_caller});
    } else {
        DISPATCH(dispatch, task->parallel, &task->data,
                 kind == WORK_LOOP ? ompt_dispatch_ws_loop_chunk : ompt_dispatch_distribute_chunk,
                 (ompt_data_t){.ptr = &chunk});
    }
}

static const uint8_t wait_states[] = {
    [ompt_sync_region_barrier_explicit] = ompt_state_wait_barrier_explicit,
    [ompt_sync_region_barrier_implementation] = ompt_state_wait_barrier_implementation,
    [ompt_sync_region_barrier_implicit_workshare] = ompt_state_wait_barrier_implicit_workshare,
    [ompt_sync_region_barrier_implicit_parallel] = ompt_state_wait_barrier_implicit_parallel,
    [ompt_sync_region_barrier_teams] = ompt_state_wait_barrier_teams,
    [ompt_sync_region_taskwait] = ompt_state_wait_taskwait,
    [ompt_sync_region_taskgroup] = ompt_state_wait_taskgroup,
};

void report_wait(struct task_record *task, ompt_scope_endpoint_t endpoint, ompt_sync_region_t kind,
                 const void *caller) {
    ompt_data_t *parallel = task->parallel;
    if (endpoint == ompt_scope_begin) {
        record_enter_runtime(task, caller);
        if (kind != ompt_sync_region_taskgroup)
            DISPATCH(sync_region, kind, endpoint, parallel, &task->data, caller);
        record_set_state(task, wait_states[kind], parallel);
        DISPATCH_AS(sync_region, sync_region_wait, kind, endpoint, parallel, &task->data, caller);
        return;
    }
    if (kind == ompt_sync_region_barrier_implicit_parallel ||
        kind == ompt_sync_region_barrier_teams)
        parallel = NULL; // As the specification has it: the region may be over by now.
    DISPATCH_AS(sync_region, sync_region_wait, kind, endpoint, parallel, &task->data, caller);
    DISPATCH(sync_region, kind, endpoint, parallel, &task->data, caller);
    if (parallel) record_resume_work(task);
    record_leave_runtime(task);
}

void on_taskgroup_begin(struct task_record *task, const void *caller) {
    task->taskgroups++;
    DISPATCH(sync_region, ompt_sync_region_taskgroup, ompt_scope_begin, task->parallel, &task->data,
             caller);
}

static void on_reduction(struct task_record *task, ompt_scope_endpoint_t endpoint,
                         const void *caller) {
    if (endpoint == ompt_scope_begin) record_set_state(task, ompt_state_work_reduction, NULL);
    DISPATCH_AS(sync_region, reduction, ompt_sync_region_reduction, endpoint, task->parallel,
                &task->data, caller);
    if (endpoint == ompt_scope_end) record_resume_work(task);
}

void on_sync(struct task_record *task, ompt_scope_endpoint_t endpoint, enum sync_kind kind,
             const void *caller) {
    // GCC has one call for explicit barriers and those after static loops and single constructs.
    static const uint8_t kinds[] = {
        [SYNC_BARRIER] = ompt_sync_region_barrier_implementation,
        [SYNC_BARRIER_EXPLICIT] = ompt_sync_region_barrier_explicit,
        [SYNC_BARRIER_WORKSHARE] = ompt_sync_region_barrier_implicit_workshare,
        [SYNC_BARRIER_INTERNAL] = ompt_sync_region_barrier_implementation,
        [SYNC_TASKWAIT] = ompt_sync_region_taskwait,
        [SYNC_TASKGROUP] = ompt_sync_region_taskgroup,
    };
    if (kind == SYNC_REDUCTION) {
        on_reduction(task, endpoint, caller);
        return;
    }
    if (endpoint == ompt_scope_begin && kind != SYNC_TASKWAIT &&
        (kind != SYNC_TASKGROUP || task->taskgroups-- == task->taskgroups_at_single))
        end_open_single(task);
    if (kind == SYNC_BARRIER_JOIN) {
        on_join(task, endpoint, caller);
    } else {
        report_wait(task, endpoint, kinds[kind], caller);
    }
}
