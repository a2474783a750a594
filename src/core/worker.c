#include "core/worker.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "core/alarm.h"
#include "core/region.h"
#include "core/task/schedule.h"
#include "topo/layout.h"

// On the stack of the thread that asks for workers, until `pending` is zero again.
struct start {
    struct thread **workers;
    unsigned first_number;
    const struct placement *placements;
    struct waiter *waiter;
    _Atomic unsigned pending;
    _Atomic int error;
};

static _Atomic size_t stack_size;

size_t worker_stack_size(void) {
    size_t size = load_relaxed(&stack_size);
    if (!size) size = settings.stack_size;
    return size ? size : os_default_stack_size();
}

void worker_set_stack_size(size_t size) { store_relaxed(&stack_size, size); }

// A worker that has joined helps with its teammates' tasks until the next region. Returns the
// ticket, which is 0 if it is the post that has changed.
static uint64_t await_launch(struct thread *self) {
    struct worker *worker = &self->worker;
    struct waiting wait = wait_begin(&self->waiter);
    wait.between_regions = true;
    uint64_t ticket;
    while (!(ticket = load_acquire(&worker->launch.ticket)) &&
           load_relaxed(&worker->post) == self->member) {
        bool sleeps = wait.announced;
        work_or_pause(self, &wait, NULL);
        if (unlikely(sleeps)) alarm_pass_on(self->member->team);
    }
    wait_end(&wait);
    return ticket;
}

static void inherit(struct thread *self, struct inheritance *inheritance) {
    affinity_set(inheritance->cpus);
    os_signals_restore(&inheritance->signals);
    self->place = inheritance->place;
    free(inheritance->cpus);
    inheritance->cpus = NULL;
}

// The primary thread of the old team may be waiting to give that member to another worker.
static NOINLINE void take_post(struct thread *self, struct member *post) {
    struct member *old = self->member;
    self->member = post ? post : no_thread.member;
    self->task = &self->member->implicit;
    if (old != no_thread.member) {
        struct seat *primary = &team_member(old->team, 0)->seat;
        store_seq_cst(&old->occupied, false);
        seat_wake(primary);
    }
    if (self->member != no_thread.member && self->worker.inheritance.cpus)
        inherit(self, &self->worker.inheritance);
}

static void serve(struct thread *self) {
    struct launch *launch = &self->worker.launch;
    for (;;) {
        uint64_t ticket = await_launch(self);
        struct member *member = load_acquire(&self->worker.post);
        if (unlikely(member != self->member)) take_post(self, member);
        if (unlikely(!member)) return;
        if (unlikely(!ticket)) continue;
        member_enter(self, member, &launch->work, ticket);
        launch->work.invoke(self, &launch->work);
        member_leave(self, NULL);
        if (unlikely(member->alone)) return; // In the child of a fork.
        // Once it has joined, the primary thread may change the tree.
        struct waiter *parent = load_relaxed(&member->seat.parent->waiter);
        chaos_point();
        store_seq_cst(&launch->ticket, 0);
        waiter_wake(parent);
    }
}

static void *worker_main(void *argument);

static int place_for(const struct start *start, unsigned index) {
    return start->placements ? start->placements[start->first_number + index].place : -1;
}

// Starts the workers [begin, end). While they are many, each that it starts is left half of the
// rest.
static void start_range(struct thread *self, struct start *start, unsigned begin, unsigned end) {
    enum { FEW = 4 };
    while (begin < end && !load_relaxed(&start->error)) {
        bool few = end - begin <= FEW;
        unsigned index = few ? begin++ : begin + (end - begin) / 2;
        struct thread *thread = thread_create();
        int error = ENOMEM;
        add_relaxed(&start->pending, 1);
        if (thread) {
            thread->place = self->place;
            store_relaxed(&thread->lineage, load_relaxed(&self->lineage));
            thread->worker.start = start;
            thread->worker.start_index = index;
            thread->worker.start_end = few ? index + 1 : end;
            error =
                os_thread_start(&thread->worker.handle, worker_stack_size(), worker_main, thread);
        }
        if (error) {
            if (thread) thread_recycle(thread);
            store_relaxed(&start->error, error);
            sub_relaxed(&start->pending, 1);
            return;
        }
        // It has its creator's CPUs, where it would have to wait its turn only in order to leave.
        if (self->place >= 0) placement_send(thread->worker.handle, place_for(start, index));
        start->workers[index] = thread;
        if (!few) end = index;
    }
}

static void settle(struct thread *self) {
    struct start *start = self->worker.start;
    unsigned index = self->worker.start_index;
    thread_begin(self);
    thread_move(self, place_for(start, index));
    start_range(self, start, index + 1, self->worker.start_end);
    self->waiter.patience.is_worker = true;
    self->waiter.patience.may_move = !layout_disabled();
    self->first_cpu = os_current_cpu();
    self->kernel_id = os_thread_id();

    char name[24];
    snprintf(name, sizeof name, "heddle-%u", start->first_number + index);
    os_thread_set_name(name);
    EMIT(EVENT_THREAD_BEGIN, NULL, self, true);

    struct waiter *waiter = start->waiter;
    if (sub_seq_cst(&start->pending, 1) == 1) waiter_wake(waiter);
}

static void *worker_main(void *argument) {
    settle(argument);
    serve(argument);
    thread_finish(argument);
    return NULL;
}

unsigned workers_start(struct thread *self, struct thread *workers[], unsigned count,
                       unsigned first_number, const struct placement placements[]) {
    struct start start = {workers, first_number, placements, &self->waiter, 0, 0};
    for (unsigned i = 0; i < count; i++) workers[i] = NULL;
    start_range(self, &start, 0, count);
    struct waiting wait = wait_begin(&self->waiter);
    while (load_acquire(&start.pending)) wait_pause(&wait);
    wait_end(&wait);

    unsigned started = 0;
    for (unsigned i = 0; i < count; i++)
        if (workers[i]) workers[started++] = workers[i];
    if (started < count)
        WARN_ONCE("a team has %u of the %u threads that it asked for: %s", first_number + started,
                  first_number + count, strerror(load_relaxed(&start.error)));
    return started;
}
