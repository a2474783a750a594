// How the runtime starts, and how the program's own threads come, fork and go.
#include "core/thread.h"

#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "core/critical.h"
#include "core/league.h"
#include "core/memory/allocator.h"
#include "core/task/spawn.h"
#include "core/worker_pool.h"
#include "os/context.h"
#include "os/lifetime.h"
#include "sync/overseer.h"
#include "sync/parking.h"

static struct contention_group no_group = {.num_teams = 1};
static struct team no_team = {.size = 1, .is_initial = true, .group = &no_group, .region = 1};
// The flag sends each task down the general path, which adopts the thread.
static struct member no_member = {
    .seat.size = 1, .team = &no_team, .placement.place = -1, .implicit.flags = TASK_WATCHED};
struct thread no_thread = {.member = &no_member, .task = &no_member.implicit, .place = -1};

_Thread_local struct thread *current_thread = &no_thread;

static struct os_key exit_key;

// A push or a pop takes effect with one store, so a fork finds the lists whole.
static struct lock recycling;
static struct thread *recycled;
static struct thread *known; // All that were ever made, so that leak checkers can reach them.

unsigned thread_count(void) { return waiter_count(); }

static struct thread *allocate_thread(void) {
    struct thread *thread = try_allocate_lines(sizeof *thread);
    if (!thread) return NULL;
    for (unsigned i = 0; i < POOL_KINDS; i++)
        thread->pools[i].block_size = i < TASK_SIZES ? task_block_size(i) : LINE_PAIR;
    thread->crew.leader = &thread->waiter.fiber;
    thread->next_known = known;
    return known = thread;
}

struct thread *thread_create(void) {
    static uint32_t next_id;
    lock_acquire(&recycling);
    struct thread *thread = recycled ? recycled : allocate_thread();
    if (recycled) recycled = thread->next_idle;
    uint32_t id = next_id++;
    lock_release(&recycling);
    if (!thread) return NULL;
    memset(thread, 0, offsetof(struct thread, next_known));
    thread->waiter.patience = (struct patience){0};
    fiber_reset(&thread->waiter.fiber);
    thread->id = (int32_t)(id & INT32_MAX);
    thread->member = &no_member;
    thread->task = &no_member.implicit;
    thread->place = -1;
    thread->is_worker = true;
    store_relaxed(&thread->lineage, id);
    store_relaxed(&thread->worker.post, &no_member);
    return thread;
}

void thread_recycle(struct thread *thread) {
    lock_acquire(&recycling);
    thread->next_idle = recycled;
    fence_compiler();
    recycled = thread;
    lock_release(&recycling);
}

void thread_begin(struct thread *self) {
    DROP_VECTOR_REGISTERS(); // In a worker this is the first access, which takes the slow path.
    current_thread = self;
    DROP_VECTOR_REGISTERS("+m"(current_thread));
    waiter_set_own(&self->waiter);
}

void thread_finish(struct thread *self) {
    folding_come_home(self);
    pool_take_back(self->spare_teams);
    pool_take_back(self->spare_serial_teams);
    if (!self->is_worker) pool_thread_ended(self);
    EMIT(EVENT_THREAD_END, NULL, self, 0);
    if (self->is_worker) pool_thread_ended(self);
    current_thread = &no_thread;
    waiter_set_own(NULL);
    thread_recycle(self);
}

static bool is_outermost(const struct thread *self) {
    return self->member->team->is_initial && !self->member->team->outer &&
           self->task == &self->member->implicit;
}

// `exit` does not come here. A thread that ends inside a region, or before its tasks, leaves
// everything as it is.
static void on_thread_exit(void *state) {
    struct thread *self = state;
    if (!is_outermost(self) || task_outstanding(self->task)) return;
    initial_region_end(self);
    thread_finish(self);
}

// Only the forking thread exists in the child. It forgets its workers, and goes on alone in the
// regions that it is in.
static void on_fork_in_child(void) {
    struct thread *self = thread_peek();
    waiters_forget();
    store_relaxed(&recycling.word, 0);
    teams_unlock_recycled();
    parking_forget();
    overseer_forget();
    for (struct thread *thread = known; thread; thread = thread->next_known)
        fiber_reset(&thread->waiter.fiber);
    pool_forget(self != &no_thread && !self->is_worker);
    mutex_forget_holders();
    critical_forget_holders();
    if (self != &no_thread) {
        self->spare_teams = NULL;
        for (struct member *member = self->member;
             member && member != &no_member && member_thread(member) == self;
             member = member->team->outer) {
            member->alone = true;
            member->plain = false;
            member_tasks_reset(member, false);
        }
        self->place = -1;
    }
    placement_bind(-1); // A thread of the program's own may have inherited a binding too.
    EMIT(EVENT_FORKED, NULL, NULL, 0);
}

// A thread takes locks before it has started the runtime, and another may fork just then.
__attribute__((constructor)) static void watch_for_forks(void) {
    os_on_fork(NULL, NULL, on_fork_in_child);
}

static void start_runtime(void) {
    wait_start();
    if (!os_key_create(&exit_key, on_thread_exit))
        fatal("cannot start: the program has used up its thread-specific keys");
    if (settings.kmp_affinity) default_team_size(); // Prints the verbose report.
    if (settings.allocator) allocator_default();    // Reports a wrong value.
    if (!OS_HAS_CONTEXTS && settings.fold == FOLD_ALWAYS)
        warn_user("HEDDLE_FOLD is ignored: folding runs only on Linux");
    hooks_attach_tools();
    mutex_start();
}

NOINLINE struct thread *thread_adopt(void) {
    static struct os_once started;
    settings_load();
    struct thread *self = thread_create();
    if (!self) fatal("out of memory for a thread");
    self->is_worker = false;
    thread_begin(self);
    pool_thread_began();
    // A tool may call OpenMP routines while it starts, so the thread is complete by then.
    first_region_open(self);
    os_once(&started, start_runtime);
    os_key_set(exit_key, self);
    EMIT(EVENT_THREAD_BEGIN, NULL, self, false);
    first_region_announce(self);
    return self;
}

bool thread_pause(struct thread *self, bool hard) {
    if (!is_outermost(self)) return false;
    folding_stop(self);
    wait_hurry();
    if (hard && !os_other_threads_are_gone()) {
        pool_take_back(self->spare_teams);
        self->spare_teams = NULL;
        pool_end_idle_workers();
    }
    return true;
}
