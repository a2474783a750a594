// Hands each event to the part of the checker that it concerns.
#include <stdlib.h>

#include "base/alloc.h"
#include "config/settings.h"
#include "os/library.h"
#include "os/threads.h"
#include "tools/check/check.h"
#include "tools/check/holds.h"
#include "tools/check/watcher.h"

static bool is_program(const void *code) { return code && !os_is_own_code(code); }

// A call that ends an outlined function becomes a jump, and then returns into the runtime.
static void note_site(struct watcher *watcher, const void *caller) {
    const struct thread *self = watcher->thread;
    struct site *site = &watcher->site;
    *site = (struct site){caller, member_number(self->member), self->member->team->level, SITE_CALL,
                          CONSTRUCT_REGION};
    const struct frame *region = frame_find(watcher, CONSTRUCT_REGION);
    const void *outlined = region ? region->site.code : NULL;
    if (is_program(caller)) {
        if (caller == outlined) site->kind = SITE_ENTRY; // A combined construct.
        return;
    }
    site->kind = SITE_TAIL;
    const void *body = task_parent(self->task) ? (const void *)self->task->body : NULL;
    site->code = is_program(body) ? body : outlined;
}

static void begin_thread(struct thread *self) {
    struct watcher *watcher = allocate_lines(sizeof *watcher, "the checker");
    watcher->thread = self;
    watcher->id = self->id;
    watcher->system_id = os_thread_id();
    store_relaxed(&watcher->member, self->member);
    self->tools.check.watcher = watcher;
    watcher_enlist(watcher);
}

static void end_thread(struct watcher *watcher) {
    watcher_delist(watcher);
    watcher->thread->tools.check.watcher = NULL;
    free(watcher->frames);
    free(watcher);
}

static void end_implicit_task(struct watcher *watcher) {
    const struct team *team = watcher->thread->member->team;
    constructs_leave_all(watcher);
    // The watchdog must let go of the thread's first team before that is freed.
    if (team->is_initial && !team->outer) end_thread(watcher);
}

static void on_mutex(struct watcher *watcher, enum event event, const void *lock,
                     enum mutex_kind kind) {
    if (kind == MUTEX_ATOMIC) return;
    enum construct construct = kind == MUTEX_ORDERED    ? CONSTRUCT_ORDERED
                               : kind == MUTEX_CRITICAL ? CONSTRUCT_CRITICAL
                                                        : CONSTRUCT_REGION;
    watcher->site.construct = construct;
    if (kind != MUTEX_ORDERED) lock_event(watcher, event, (struct lock *)lock, kind);
    if (construct == CONSTRUCT_REGION) return;
    if (event == EVENT_MUTEX_ACQUIRED) construct_enter(watcher, construct, &watcher->site);
    if (event == EVENT_MUTEX_RELEASE) construct_leave(watcher, construct);
}

static void dispatch(struct watcher *watcher, enum event event, const void *object,
                     uintptr_t detail) {
    switch (event) {
    case EVENT_REGION_BEGIN: region_begun((struct team *)object); break;
    case EVENT_REGION_END: region_ended((struct team *)object); break;
    case EVENT_IMPLICIT_TASK_BEGIN:
        watcher->site.code = (const void *)detail;
        watcher->site.kind = SITE_ENTRY;
        construct_enter(watcher, CONSTRUCT_REGION, &watcher->site);
        break;
    case EVENT_IMPLICIT_TASK_END: end_implicit_task(watcher); break;
    case EVENT_WORK_BEGIN: work_begun(watcher, detail, object); break;
    case EVENT_CHUNK: work_chunk_begun(watcher, detail); break;
    case EVENT_WORK_END:
        if (detail != WORK_TASKLOOP && detail != WORK_SINGLE_OTHER) work_ended(watcher);
        break;
    case EVENT_MASKED_BEGIN: construct_enter(watcher, CONSTRUCT_MASKED, &watcher->site); break;
    case EVENT_MASKED_END: construct_leave(watcher, CONSTRUCT_MASKED); break;
    case EVENT_SYNC_BEGIN:
        if (detail <= SYNC_BARRIER_JOIN) barrier_reached(watcher, detail);
        break;
    case EVENT_MUTEX_INIT:
    case EVENT_MUTEX_DESTROY:
    case EVENT_MUTEX_REQUEST:
    case EVENT_MUTEX_ACQUIRED:
    case EVENT_MUTEX_RELEASE: on_mutex(watcher, event, object, detail); break;
    case EVENT_TASK_CREATE: event_created(watcher, object); break;
    case EVENT_TASK_END: constructs_leave_all(watcher); break;
    default: break;
    }
}

static void listen(enum event event, const void *caller, const void *object, uintptr_t detail) {
    // Any thread may unset or destroy a lock as its first use of OpenMP.
    bool adopts = event == EVENT_MUTEX_RELEASE || event == EVENT_MUTEX_DESTROY;
    struct thread *self = adopts ? thread_current() : thread_peek();
    struct watcher *watcher = self->tools.check.watcher;
    if (event == EVENT_THREAD_BEGIN) {
        begin_thread(self);
    } else if (event == EVENT_FORKED) {
        report_forked();
        holds_forget();
        watchdog_forked(watcher);
    } else if (event == EVENT_TASK_FULFILL) {
        event_fulfilled(object);
    } else if (watcher && event == EVENT_THREAD_END) {
        end_thread(watcher);
    } else if (watcher) {
        store_relaxed(&watcher->member, self->member);
        store_release(&watcher->events, load_relaxed(&watcher->events) + 1);
        if (caller || event == EVENT_IMPLICIT_TASK_BEGIN || event == EVENT_SYNC_BEGIN)
            note_site(watcher, caller);
        dispatch(watcher, event, object, detail);
    }
}

void check_attach(void) {
    if (!settings.check_constructs) return;
    holds_forget();
    hooks_listen(listen);
}
