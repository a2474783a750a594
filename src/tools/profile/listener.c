// Hands each of the core's events to the part of the profiler that counts it.
#include "tools/profile/listener.h"

static void synchronize(struct recorder *recorder, const struct thread *self, bool begins,
                        enum sync_kind kind, const void *caller) {
    if (kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP) {
        begins ? profile_begin_taskwait(recorder, self) : profile_end_taskwait(recorder);
    } else if (kind != SYNC_REDUCTION) {
        begins ? profile_begin_barrier(recorder, self, kind, caller)
               : profile_end_barrier(recorder, self, kind);
    }
}

void profile_listen(enum event event, const void *caller, const void *object, uintptr_t detail) {
    if (event == EVENT_CHUNK) return; // The commonest event, and of no use here.
    if (event == EVENT_THREAD_END || event == EVENT_FORKED) {
        recorder_drop();
        return;
    }
    struct recorder *recorder = recorder_current();
    if (unlikely(!recorder)) return;
    const struct thread *self = thread_peek();
    switch (event) {
    case EVENT_REGION_BEGIN: profile_form_region(recorder, (struct team *)object, caller); break;
    case EVENT_IMPLICIT_TASK_BEGIN:
        if (!self->member->team->is_initial)
            profile_begin_region(recorder, self->member, (const void *)detail);
        break;
    case EVENT_IMPLICIT_TASK_END:
        if (!self->member->team->is_initial) profile_end_region(recorder);
        break;
    case EVENT_WORK_BEGIN: profile_begin_work(recorder, self, detail, caller, object); break;
    case EVENT_WORK_END: profile_end_work(recorder, self, detail, caller); break;
    case EVENT_SYNC_BEGIN:
    case EVENT_SYNC_END:
        synchronize(recorder, self, event == EVENT_SYNC_BEGIN, detail, caller);
        break;
    case EVENT_MUTEX_REQUEST: profile_request_lock(recorder, detail, caller); break;
    case EVENT_MUTEX_ACQUIRED: profile_acquire_lock(recorder, object, detail, caller); break;
    case EVENT_MUTEX_RELEASE: profile_release_lock(recorder, object, detail); break;
    case EVENT_TASK_CREATE: profile_create_task(recorder, object, caller); break;
    case EVENT_TASK_STEAL: profile_steal_task(recorder, object); break;
    case EVENT_TASK_BEGIN: profile_begin_task(recorder, object); break;
    case EVENT_TASK_END: profile_end_task(recorder, self); break;
    case EVENT_DEVICE: profile_device_event(recorder, object, detail, caller); break;
    default: break;
    }
}
