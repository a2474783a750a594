// Streams. Each has a thread, which starts a piece of work as late as it reasonably can: when
// somebody waits for it or asks about it, or else after a delay. So a program that reads a result
// without synchronizing sees poison, not a lucky value.
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>

#include "base/cancellation.h"
#include "base/message.h"
#include "vgpu/driver/driver.h"

enum { START_DELAY_NANOSECONDS = 20000000, NANOSECONDS = 1000000000 };

// The handles NULL, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD all mean the default stream.
enum { LAST_DEFAULT_HANDLE = 2 };

struct wait_work {
    struct work work;
    struct mark mark;
};

struct callback_work {
    struct work work;
    CUstream stream; // As the program named it.
    CUstreamCallback callback;
    CUhostFn function;
    void *data;
};

static struct work *await_work(CUstream stream) {
    while (!stream->first) pthread_cond_wait(&stream->has_work, &driver_lock);
    struct work *work = stream->first;
    while (stream->wanted <= stream->completed &&
           !pthread_cond_timedwait(&stream->has_work, &driver_lock, &work->start_by))
        continue;
    stream->first = work->next;
    return work;
}

static void *serve_stream(void *argument) {
    CUstream stream = argument;
    become_driver_thread();
    fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&driver_lock);
    for (CUcontext context = stream->handle.context;;) {
        struct work *work = await_work(stream);
        CUresult status = work->run(work, context->failure);
        free(work);
        if (!context->failure) context_set_failure(context, status);
        stream->completed++;
        pthread_cond_broadcast(&stream->has_progressed);
    }
    return NULL;
}

// The thread takes none of the program's signals.
static void start_thread(CUstream stream) {
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_attr_init(&attributes);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const cpu_set_t *cpus = &stream->handle.context->cpus;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(&thread, &attributes, serve_stream, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) fatal("the virtual GPU cannot start a thread for a stream: %s", strerror(error));
    if (CPU_COUNT(cpus)) pthread_setaffinity_np(thread, sizeof *cpus, cpus);
    pthread_attr_destroy(&attributes);
    stream->has_thread = true;
}

static struct mark end_of(CUstream stream) { return (struct mark){stream, stream->submitted}; }
static bool is_idle(CUstream stream) { return stream->completed == stream->submitted; }

static struct mark append(CUstream stream, struct work *work) {
    if (!stream->has_thread) start_thread(stream);
    clock_gettime(CLOCK_MONOTONIC, &work->start_by);
    work->start_by.tv_nsec += START_DELAY_NANOSECONDS;
    work->start_by.tv_sec += work->start_by.tv_nsec / NANOSECONDS;
    work->start_by.tv_nsec %= NANOSECONDS;
    if (stream->first) {
        stream->last->next = work;
    } else {
        stream->first = work;
        pthread_cond_signal(&stream->has_work);
    }
    stream->last = work;
    stream->submitted++;
    return end_of(stream);
}

bool mark_has_passed(struct mark mark) {
    if (!mark.stream || mark.stream->completed >= mark.count) return true;
    if (mark.stream->wanted < mark.count) {
        mark.stream->wanted = mark.count;
        pthread_cond_signal(&mark.stream->has_work);
    }
    return false;
}

CUresult mark_wait(struct mark mark) {
    HOLD_CANCELLATION();
    while (!mark_has_passed(mark)) pthread_cond_wait(&mark.stream->has_progressed, &driver_lock);
    return mark.stream ? mark.stream->handle.context->failure : CUDA_SUCCESS;
}

CUresult context_wait(CUcontext context) {
    FOR_EACH (stream, context->streams) mark_has_passed(end_of(*stream));
    for (size_t i = 0; i < context->streams.count; i++) mark_wait(end_of(context->streams.at[i]));
    return context->failure;
}

static CUresult run_wait(struct work *work, CUresult status) {
    if (!status) mark_wait(((struct wait_work *)work)->mark);
    return status;
}

void stream_submit_wait(CUstream stream, struct mark mark) {
    struct wait_work *wait = NEW(struct wait_work);
    *wait = (struct wait_work){{.run = run_wait}, mark};
    append(stream, &wait->work);
}

// The default stream and the blocking ones wait for each other.
static void submit_implicit_waits(CUstream stream) {
    if (!stream->is_blocking) return;
    CUcontext context = stream->handle.context;
    CUstream first = context->streams.at[0];
    FOR_EACH (other, context->streams) {
        if ((*other)->is_blocking && !is_idle(*other) && (stream == first) != (*other == first))
            stream_submit_wait(stream, end_of(*other));
    }
}

struct mark stream_submit(CUstream stream, struct work *work) {
    submit_implicit_waits(stream);
    return append(stream, work);
}

static CUstream open_stream(bool is_blocking) {
    CUcontext context = current_context();
    CUstream stream = NULL;
    FOR_EACH (old, context->streams) {
        if (!(*old)->is_open && is_idle(*old)) stream = *old;
    }
    if (!stream) {
        stream = NEW(struct CUstream_st);
        pthread_condattr_t monotonic;
        pthread_condattr_init(&monotonic);
        pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
        pthread_cond_init(&stream->has_work, &monotonic);
        pthread_cond_init(&stream->has_progressed, NULL);
        VECTOR_PUSH(context->streams, stream);
    }
    stream->is_open = true;
    stream->is_blocking = is_blocking;
    handle_open(&stream->handle, HANDLE_STREAM);
    return stream;
}

static CUstream default_stream(void) {
    CUcontext context = current_context();
    return context->streams.count ? context->streams.at[0] : open_stream(true);
}

CUresult stream_resolve(CUstream *stream) {
    if ((uintptr_t)*stream <= LAST_DEFAULT_HANDLE) *stream = default_stream();
    return handle_is_current(*stream, HANDLE_STREAM) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER(NEED_CONTEXT);
    if (!stream || flags & ~CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
    default_stream();
    *stream = open_stream(!flags);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_open(stream, HANDLE_STREAM)) return CUDA_ERROR_INVALID_HANDLE;
    handle_close(&stream->handle);
    stream->is_open = false;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    if (stream == default_stream()) submit_implicit_waits(stream);
    return mark_wait(end_of(stream));
}

CUresult cuStreamQuery(CUstream stream) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    return mark_has_passed(end_of(stream)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

static CUresult run_callback(struct work *work, CUresult status) {
    const struct callback_work *call = (struct callback_work *)work;
    pthread_mutex_unlock(&driver_lock);
    if (call->callback)
        call->callback(call->stream, status, call->data);
    else if (!status)
        call->function(call->data);
    fesetenv(FE_DFL_ENV);
    pthread_mutex_lock(&driver_lock);
    return status;
}

// A callback is how the program waits, so the work before it starts at once.
static CUresult submit_callback(struct callback_work call) {
    ENTER(NEED_CONTEXT);
    CUstream stream = call.stream;
    TRY(stream_resolve(&stream));
    if (!call.callback && !call.function) return CUDA_ERROR_INVALID_VALUE;
    struct callback_work *work = NEW(struct callback_work);
    *work = call;
    work->work.run = run_callback;
    mark_has_passed(stream_submit(stream, &work->work));
    return CUDA_SUCCESS;
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                             unsigned flags) {
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    return submit_callback(
        (struct callback_work){.stream = stream, .callback = callback, .data = data});
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
    return submit_callback(
        (struct callback_work){.stream = stream, .function = function, .data = data});
}
