// Events.
#include <stdlib.h>

#include "vgpu/driver/driver.h"

// CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING and CU_EVENT_INTERPROCESS.
enum { EVENT_FLAGS = 7 };

struct CUevent_st {
    struct handle handle;
    bool is_timed;
    struct mark mark; // Of the latest record.
    struct timespec time;
};

struct record_work {
    struct work work;
    CUevent event;
    struct mark mark;
};

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER(NEED_CONTEXT);
    if (!event || flags & ~EVENT_FLAGS) return CUDA_ERROR_INVALID_VALUE;
    *event = NEW(struct CUevent_st);
    (*event)->is_timed = !(flags & CU_EVENT_DISABLE_TIMING);
    handle_open(&(*event)->handle, HANDLE_EVENT);
    return CUDA_SUCCESS;
}

static CUresult check_event(CUevent event) {
    return handle_is_open(event, HANDLE_EVENT) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventDestroy_v2(CUevent event) {
    ENTER(NEED_CONTEXT);
    TRY(check_event(event));
    handle_close(&event->handle);
    free(event);
    return CUDA_SUCCESS;
}

// The event may have been destroyed or recorded again since.
static CUresult run_record(struct work *work, CUresult status) {
    const struct record_work *record = (struct record_work *)work;
    CUevent event = record->event;
    if (!check_event(event) && event->mark.stream == record->mark.stream &&
        event->mark.count == record->mark.count)
        clock_gettime(CLOCK_MONOTONIC, &event->time);
    return status;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    if (!handle_is_current(event, HANDLE_EVENT)) return CUDA_ERROR_INVALID_HANDLE;
    struct record_work *record = NEW(struct record_work);
    *record = (struct record_work){.work.run = run_record, .event = event};
    event->mark = record->mark = stream_submit(stream, &record->work);
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    TRY(check_event(event));
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    stream_submit_wait(stream, event->mark);
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
    ENTER(NEED_CONTEXT);
    TRY(check_event(event));
    return mark_has_passed(event->mark) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(NEED_CONTEXT);
    TRY(check_event(event));
    return mark_wait(event->mark);
}

static CUresult check_time(CUevent event) {
    TRY(check_event(event));
    if (!event->is_timed || !event->mark.stream) return CUDA_ERROR_INVALID_HANDLE;
    return mark_has_passed(event->mark) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(NEED_CONTEXT);
    if (!milliseconds) return CUDA_ERROR_INVALID_VALUE;
    TRY(check_time(end));
    TRY(check_time(start));
    *milliseconds = (float)(1e3 * (double)(end->time.tv_sec - start->time.tv_sec) +
                            1e-6 * (double)(end->time.tv_nsec - start->time.tv_nsec));
    return CUDA_SUCCESS;
}
