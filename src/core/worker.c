#include "core/worker.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "core/region.h"
#include "core/task/schedule.h"
#include "os/threads.h"

// A worker fills its own page, after it has moved to its place, so the page lies near it.
enum { PAGE = 4096 };
struct worker {
    struct member member;
    struct thread thread;
};
_Static_assert(sizeof(struct worker) <= PAGE, "a worker fits in a page");

// On the primary thread's stack, until the worker lowers `starting`.
struct start {
    struct worker *worker;
    struct team *team;
    unsigned number;
    int inherited_place, place;
    _Atomic unsigned *starting;
};

static _Atomic size_t stack_size;

size_t worker_stack_size(void) {
    size_t size = load_relaxed(&stack_size);
    if (!size) size = settings.stack_size;
    return size ? size : os_default_stack_size();
}

void worker_set_stack_size(size_t size) { store_relaxed(&stack_size, size); }

// A worker that has joined helps with its teammates' tasks until the next region. One that a
// smaller team has left out must not take the wake-ups meant for them.
static void await_launch(struct thread *self, uint32_t go) {
    struct member *member = self->member;
    struct wait wait = wait_begin(&member->seat.waiter, SLEEP_ANY_TASK);
    wait.between_regions = true;
    while (load_acquire(&member->launch.go) == go) {
        if (unlikely(!wait.polls_left) && !wait.announced &&
            load_relaxed(&member->team->has_tasks) && !member_is_current(member))
            wait.kind = SLEEP_DEAF;
        work_or_pause(self, &wait, NULL);
    }
    wait_end(&wait);
}

static void serve(struct thread *self) {
    struct member *member = self->member;
    struct launch *launch = &member->launch;
    for (uint32_t go = 1;; go++) {
        await_launch(self, go - 1);
        if (!launch->work.invoke) return;
        member_enter(self, member, &launch->work);
        launch->work.invoke(self, &launch->work);
        member_leave(self, NULL);
        if (unlikely(member->alone)) return; // In the child of a fork.
        // Once it has joined, the primary thread may rearrange the tree.
        struct waiter *parent = &member->seat.parent->waiter;
        chaos_point();
        store_seq_cst(&launch->joined, go);
        waiter_wake(parent);
    }
}

static struct thread *settle(const struct start *start) {
    if (start->place != start->inherited_place) placement_bind(start->place);
    struct thread *self = &start->worker->thread;
    thread_init(self, start->place);
    self->member = &start->worker->member;
    self->task = &self->member->implicit;
    member_init(self->member, start->team, self, start->number);

    char name[24];
    snprintf(name, sizeof name, "heddle-%u", start->number);
    pthread_setname_np(pthread_self(), name);
    EMIT(EVENT_THREAD_BEGIN, NULL, self, true);

    struct waiter *primary = &start->team->seats[0]->waiter;
    if (sub_seq_cst(start->starting, 1) == 1) waiter_wake(primary);
    return self;
}

static void *worker_main(void *start) {
    struct thread *self = settle(start);
    serve(self);
    thread_finish(self);
    return NULL;
}

// Returns 0 or an errno value. The handle is kept aside until the worker has filled its page.
static int start_one(struct start *start, pthread_t *handle) {
    int error = posix_memalign((void **)&start->worker, PAGE, PAGE);
    if (error) return error;
    add_relaxed(start->starting, 1);
    error = os_thread_start(handle, worker_stack_size(), worker_main, start);
    if (error) {
        sub_relaxed(start->starting, 1);
        free(start->worker);
    }
    return error;
}

static void await_started(struct member *primary, _Atomic unsigned *starting) {
    struct wait wait = wait_begin(&primary->seat.waiter, SLEEP_DEAF);
    while (load_acquire(starting)) wait_pause(&wait);
    wait_end(&wait);
}

void workers_start(struct team *team, unsigned size, const struct placement placements[]) {
    enum { BATCH = 32 };
    struct member *primary = team_member(team, 0);
    int here = primary->thread->place;
    int error = 0;
    while (team->member_count < size && !error) {
        struct start starts[BATCH];
        pthread_t handles[BATCH];
        _Atomic unsigned starting = 0;
        unsigned count = 0;
        for (; count < BATCH && team->member_count + count < size; count++) {
            unsigned number = team->member_count + count;
            int place = placements ? placements[number].place : -1;
            starts[count] = (struct start){NULL, team, number, here, place, &starting};
            error = start_one(&starts[count], &handles[count]);
            if (error) break;
        }
        await_started(primary, &starting);
        for (unsigned i = 0; i < count; i++) {
            starts[i].worker->member.handle = handles[i];
            team->seats[team->member_count++] = &starts[i].worker->member.seat;
        }
    }
    if (error)
        WARN_ONCE("a team has %u of the %u threads that it asked for: %s", team->member_count, size,
                  strerror(error));
}

void workers_stop(struct team *team) {
    for (unsigned i = 1; i < team->member_count; i++) {
        worker_post(team_member(team, i), &(struct work){0});
        fence_seq_cst();
        waiter_wake(&team->seats[i]->waiter);
    }
    for (unsigned i = 1; i < team->member_count; i++)
        pthread_join(team_member(team, i)->handle, NULL);
}

void worker_free(struct member *member) {
    thread_free_pools(member->thread);
    free(CONTAINER_OF(member, struct worker, member));
}
