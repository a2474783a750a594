#include "tools/ompt/events.h"

#include <string.h>

#include "core/cancel.h"

static void report_cancel(struct task_record *task, enum cancel_kind kind, int how,
                          const void *caller) {
    static const uint8_t flags[] = {[CANCEL_PARALLEL] = ompt_cancel_parallel,
                                    [CANCEL_LOOP] = ompt_cancel_loop,
                                    [CANCEL_SECTIONS] = ompt_cancel_sections,
                                    [CANCEL_TASKGROUP] = ompt_cancel_taskgroup};
    DISPATCH(cancel, &task->data, flags[kind] | how, caller);
}

static void report_error(const struct error_directive *error, const void *caller) {
    size_t length = error->length;
    if (length == SIZE_MAX) length = error->message ? strlen(error->message) : 0;
    DISPATCH(error, error->is_fatal ? ompt_fatal : ompt_warning, error->message, length, caller);
}

// The events that a task causes by a call to the runtime.
static void on_call(struct task_record *task, enum event event, const void *caller, void *object,
                    uintptr_t detail) {
    switch (event) {
    case EVENT_REGION_BEGIN: on_region_begin(task, object, detail, caller); break;
    case EVENT_REGION_END: on_region_end(task, object, caller); break;
    case EVENT_WORK_BEGIN: on_work_begin(task, object, detail, caller); break;
    case EVENT_WORK_END: on_work_end(task, detail, caller); break;
    case EVENT_CHUNK: on_chunk(task, object, detail); break;
    case EVENT_MASKED_BEGIN:
        DISPATCH(masked, ompt_scope_begin, task->parallel, &task->data, caller);
        break;
    case EVENT_MASKED_END:
        DISPATCH(masked, ompt_scope_end, task->parallel, &task->data, caller);
        break;
    case EVENT_SYNC_BEGIN: on_sync(task, ompt_scope_begin, detail, caller); break;
    case EVENT_SYNC_END: on_sync(task, ompt_scope_end, detail, caller); break;
    case EVENT_TASKGROUP_BEGIN: on_taskgroup_begin(task, caller); break;
    case EVENT_MUTEX_HINT: record_of_thread()->hint = detail; break;
    case EVENT_MUTEX_INIT:
    case EVENT_MUTEX_DESTROY:
    case EVENT_MUTEX_REQUEST:
    case EVENT_MUTEX_ACQUIRED:
    case EVENT_MUTEX_RELEASE: on_mutex(task, event, object, detail, caller); break;
    case EVENT_TASK_CREATE: on_task_create(task, object, detail, caller); break;
    case EVENT_TASK_DEPENDENCES: on_task_dependences(object); break;
    case EVENT_CANCEL_REQUEST: report_cancel(task, detail, ompt_cancel_activated, caller); break;
    case EVENT_CANCEL_DETECTED: report_cancel(task, detail, ompt_cancel_detected, caller); break;
    case EVENT_DOACROSS_WAIT: on_doacross(task, object, detail, ompt_dependence_type_sink); break;
    case EVENT_DOACROSS_POST: on_doacross(task, object, detail, ompt_dependence_type_source); break;
    case EVENT_FLUSH: DISPATCH(flush, &record_of_thread()->data, caller); break;
    case EVENT_ERROR: report_error(object, caller); break;
    default: break;
    }
}

static void on_task_event(struct task_record *task, enum event event, const void *caller,
                          const void *object, uintptr_t detail) {
    switch (event) {
    case EVENT_BODY_CALL:
        // The threads of a league, and a taskwait, have bodies that the tool is not shown.
        if (!thread_peek()->member->team->is_league && thread_peek()->task->body != taskwait_body)
            record_call_body(task, (struct body_call *)object);
        break;
    case EVENT_IMPLICIT_TASK_END: on_implicit_task_end(task); break;
    case EVENT_TASK_BEGIN: on_task_begin(task, object); break;
    case EVENT_TASK_DISCARD: on_task_discard(task); break;
    case EVENT_TASK_END: on_task_end(task, object); break;
    default:
        if (event == EVENT_SYNC_BEGIN && detail == SYNC_BARRIER_JOIN) record_end_body(task);
        record_enter_runtime(task, caller);
        on_call(task, event, caller, (void *)object, detail);
        record_leave_runtime(task);
    }
}

void ompt_listen(enum event event, const void *caller, const void *object, uintptr_t detail) {
    struct task_record *task = current_record();
    switch (event) {
    case EVENT_THREAD_BEGIN: on_thread_begin(detail); break;
    case EVENT_THREAD_END: on_thread_end(); break;
    case EVENT_IMPLICIT_TASK_BEGIN: on_implicit_task_begin(); break;
    case EVENT_SOURCE: break;
    case EVENT_TASK_FULFILL: on_task_fulfill(object); break;
    case EVENT_DEVICE: on_device(object, detail, caller); break;
    default:
        if (task) {
            on_task_event(task, event, caller, object, detail);
        } else if (event == EVENT_MUTEX_DESTROY || event == EVENT_MUTEX_RELEASE) {
            on_mutex(NULL, event, object, detail, caller); // These need no OpenMP thread.
        }
    }
}
