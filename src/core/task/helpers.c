// Helpers start when there is work for them, and end once they have been idle for a while.
#include "core/task/helpers.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "core/device/device.h"
#include "core/league.h"
#include "core/task/detach.h"
#include "core/task/group.h"
#include "core/task/schedule.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/lifetime.h"
#include "os/mutex.h"
#include "os/threads.h"

enum { IDLE_NS = 50 * MILLISECOND };

struct errand {
    struct errand *next;
    struct task *task;
    task_body *body;
};

static struct helpers {
    struct os_mutex mutex; // Everything here is written under it.
    struct errand *first, *last;
    unsigned threads;
    _Atomic unsigned unfinished;
    _Atomic uint32_t posted; // Idle helpers sleep on it.
} helpers;

// A task reduction keeps a copy for each member of the team, and has none for a helper. Heddle's
// offload library needs no helper, since its streams complete the tasks.
bool helpers_are_available(const struct thread *self) {
    return settings.uses_helpers && settings.helper_threads && !hooks_on && !device_provider() &&
           !(self->task->flags & TASK_FINAL) && !self->is_helper &&
           !taskgroup_reducing(self->task->group);
}

static void run_errand(struct thread *self, struct errand *errand) {
    struct task *task = errand->task;
    initial_region_begin(self, task->icvs);
    errand->body(task->payload);
    initial_region_end(self);
    free(errand);
    task_fulfill(task, NULL);
}

// The caller holds the mutex.
static struct errand *await_errand(void) {
    for (int64_t end = clock_ns() + IDLE_NS; !helpers.first && clock_ns() < end;) {
        uint32_t posted = load_relaxed(&helpers.posted);
        os_mutex_unlock(&helpers.mutex);
        futex_wait(&helpers.posted, posted, IDLE_NS);
        os_mutex_lock(&helpers.mutex);
    }
    struct errand *errand = helpers.first;
    if (errand) helpers.first = errand->next;
    return errand;
}

static void *help(void *unused) {
    placement_bind(-1);
    struct thread *self = thread_current();
    self->is_helper = true;
    os_mutex_lock(&helpers.mutex);
    for (struct errand *errand; (errand = await_errand());) {
        os_mutex_unlock(&helpers.mutex);
        run_errand(self, errand);
        os_mutex_lock(&helpers.mutex);
        sub_acq_rel(&helpers.unfinished, 1);
    }
    helpers.threads--;
    os_mutex_unlock(&helpers.mutex);
    self->is_helper = false;
    return unused;
}

// A program that returns from main without waiting for its target tasks still gets their effects.
static void finish_errands(void) {
    struct thread *self = thread_peek();
    if (self->member->team->outer) return; // The exit comes from inside a region, or a helper's.
    if (os_other_threads_are_gone()) return;
    for (bool busy = true; busy;) {
        busy = load_acquire(&helpers.unfinished);
        if (busy) os_sleep_ns(MILLISECOND);
        while (self != &no_thread && task_run_available(self)) busy = true;
    }
}

static void forget_helpers(void) { helpers = (struct helpers){0}; }

static void prepare_helpers(void) {
    os_at_exit(finish_errands);
    os_on_fork(NULL, NULL, forget_helpers);
}

// The caller holds the mutex. Returns whether there is any helper.
static bool start_helper_if_needed(void) {
    os_thread handle;
    if (helpers.threads <= load_relaxed(&helpers.unfinished) &&
        helpers.threads < settings.helper_threads &&
        !os_thread_start(&handle, worker_stack_size(), help, NULL)) {
        os_thread_detach(handle);
        helpers.threads++;
    }
    return helpers.threads > 0;
}

void helpers_take_over(struct thread *self, task_body *body) {
    static struct os_once prepared;
    os_once(&prepared, prepare_helpers);
    struct task *task = self->task;
    os_mutex_lock(&helpers.mutex);
    bool has_helper = start_helper_if_needed();
    if (has_helper) {
        struct errand *errand = allocate_zeroed(1, sizeof *errand, "a target task");
        *errand = (struct errand){NULL, task, body};
        task_detach(self, task);
        *(helpers.first ? &helpers.last->next : &helpers.first) = errand;
        helpers.last = errand;
        add_relaxed(&helpers.unfinished, 1);
        add_relaxed(&helpers.posted, 1);
    }
    os_mutex_unlock(&helpers.mutex);
    if (has_helper)
        futex_wake(&helpers.posted);
    else
        body(task->payload);
}
