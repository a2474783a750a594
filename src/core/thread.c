// How the runtime starts, and how the program's own threads come, fork and go.
#include "core/thread.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/message.h"
#include "core/critical.h"
#include "core/league.h"
#include "core/memory/allocator.h"
#include "core/task/spawn.h"

static struct contention_group no_group = {.num_teams = 1};
static struct team no_team = {.size = 1, .is_initial = true, .group = &no_group};
// The flag sends each task down the general path, which adopts the thread.
static struct member no_member = {
    .seat.size = 1, .team = &no_team, .placement.place = -1, .implicit.flags = TASK_WATCHED};
struct thread no_thread = {.member = &no_member, .task = &no_member.implicit, .place = -1};

_Thread_local struct thread *current_thread = &no_thread;

static _Atomic unsigned live_threads;
static pthread_key_t exit_key;

unsigned thread_count(void) { return load_relaxed(&live_threads); }

void thread_init(struct thread *self, int place) {
    static _Atomic uint32_t next_id;
    *self = (struct thread){.id = (int32_t)(add_relaxed(&next_id, 1) & INT32_MAX), .place = place};
    for (unsigned i = 0; i < POOL_KINDS; i++)
        self->pools[i].block_size = i < TASK_SIZES ? task_block_size(i) : LINE_PAIR;
    add_relaxed(&live_threads, 1);
    DROP_VECTOR_REGISTERS(); // In a worker this is the first access, which takes the slow path.
    current_thread = self;
    DROP_VECTOR_REGISTERS("+m"(current_thread));
}

void thread_finish(struct thread *self) {
    teams_destroy(self->spare_teams);
    teams_destroy(self->spare_serial_teams);
    EMIT(EVENT_THREAD_END, NULL, self, 0);
    sub_relaxed(&live_threads, 1);
    current_thread = &no_thread;
}

void thread_free_pools(struct thread *self) {
    for (unsigned i = 0; i < POOL_KINDS; i++) pool_destroy(&self->pools[i]);
}

static bool is_outermost(const struct thread *self) {
    return self->member->team->is_initial && !self->member->team->outer &&
           self->task == &self->member->implicit;
}

// The workers end with their initial thread, or they would keep the process alive. `exit` does not
// come here. A thread that ends inside a region, or before its tasks, leaves everything as it is.
static void on_thread_exit(void *state) {
    struct thread *self = state;
    if (!is_outermost(self) || task_outstanding(self->task)) return;
    initial_region_end(self);
    thread_finish(self);
    thread_free_pools(self);
    free(self);
}

// Only the forking thread exists in the child. It forgets its workers, and goes on alone in the
// regions that it is in.
static void on_fork_in_child(void) {
    static struct team *forgotten; // So that leak checkers can still reach them.
    struct thread *self = thread_peek();
    store_relaxed(&live_threads, self != &no_thread);
    mutex_forget_holders();
    critical_forget_holders();
    if (self != &no_thread) {
        while (self->spare_teams) {
            struct team *team = self->spare_teams;
            self->spare_teams = team->next_spare;
            team->next_spare = forgotten;
            forgotten = team;
        }
        for (struct member *member = self->member; member && member->thread == self;
             member = member->team->outer) {
            member->alone = true;
            member->plain = false;
            member->queue_floor = member->recursion_floor = 0;
        }
        self->place = -1;
    }
    placement_bind(-1); // A thread of the program's own may have inherited a binding too.
    EMIT(EVENT_FORKED, NULL, NULL, 0);
}

static void start_runtime(void) {
    wait_start();
    if (pthread_key_create(&exit_key, on_thread_exit))
        fatal("cannot start: the program has used up its thread-specific keys");
    if (pthread_atfork(NULL, NULL, on_fork_in_child)) fatal("out of memory for a fork handler");
    if (settings.kmp_affinity) default_team_size(); // Prints the verbose report.
    if (settings.allocator) allocator_default();    // Reports a wrong value.
    hooks_attach_tools();
    mutex_start();
}

NOINLINE struct thread *thread_adopt(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    settings_load();
    struct thread *self = allocate_lines(sizeof *self, "a thread");
    thread_init(self, -1);
    // A tool may call OpenMP routines while it starts, so the thread is complete by then.
    first_region_open(self);
    pthread_once(&started, start_runtime);
    pthread_setspecific(exit_key, self);
    EMIT(EVENT_THREAD_BEGIN, NULL, self, false);
    first_region_announce(self);
    return self;
}

bool thread_pause(struct thread *self, bool hard) {
    if (!is_outermost(self)) return false;
    wait_hurry();
    if (hard) {
        teams_destroy(self->spare_teams);
        self->spare_teams = NULL;
    }
    return true;
}
