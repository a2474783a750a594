// A team's `counts` word has the number of its members that have a thread, and the number that are
// in use. Its primary thread raises the second, but never above the first. A recruiter, which holds
// the pool's lock, lowers the first, but never below the second. Both do so by compare-and-swap, so
// a worker is never taken from a team that is about to launch it.
#include "core/worker_pool.h"

#include <stdlib.h>

#include "base/vector.h"
#include "core/task/board.h"
#include "os/clock.h"

static struct {
    struct lock lock; // For all the rest.
    struct thread *without_post;
    struct team *teams; // All that have ever had a worker.
    unsigned initial_threads;
    _Atomic unsigned ending; // Workers that were told to end, and have yet to say that they have.
} pool;

static uint32_t make_counts(unsigned staffed, unsigned in_use) { return staffed << 16 | in_use; }
static unsigned staffed_of(uint32_t counts) { return max_u64(counts >> 16, 1); }
static unsigned in_use_of(uint32_t counts) { return max_u64((uint16_t)counts, 1); }

// Takes as many into use as it can, and returns how many that is.
static unsigned use_up_to(struct team *team, unsigned size) {
    uint32_t counts = load_relaxed(&team->staffing.counts);
    unsigned staffed;
    do {
        staffed = staffed_of(counts);
        chaos_point();
    } while (!cas_acq_rel(&team->staffing.counts, &counts,
                          make_counts(staffed, min_u64(size, staffed))));
    return min_u64(size, staffed);
}

// While a recruiter looks for idle workers none may be taken into use, or it could miss them all
// and start more threads than were ever active at once.
bool pool_reserve(struct team *team, unsigned size) {
    if (!team->staffing.keeps_workers && load_seq_cst(&pool.lock.word)) return false;
    return use_up_to(team, size) == size;
}

void pool_lend(struct team *team) { use_up_to(team, 1); }

// Under the lock: the team's last worker, unless it is in use.
static struct thread *take_last(struct team *team) {
    uint32_t counts = load_relaxed(&team->staffing.counts);
    do {
        if (staffed_of(counts) <= in_use_of(counts)) return NULL;
        chaos_point();
    } while (!cas_acq_rel(&team->staffing.counts, &counts,
                          make_counts(staffed_of(counts) - 1, in_use_of(counts))));
    return member_thread(team_member(team, staffed_of(counts) - 1));
}

static void give_post(struct thread *worker, struct member *post) {
    store_seq_cst(&worker->worker.post, post);
    waiter_wake(&worker->waiter);
}

// Under the lock. A team that keeps its workers gives up only those that its region has left out,
// and only to the teams nested in it.
static unsigned gather(const struct thread *self, struct thread *workers[], unsigned wanted) {
    unsigned count = 0;
    for (; count < wanted && pool.without_post; pool.without_post = pool.without_post->next_idle)
        workers[count++] = pool.without_post;
    for (struct team *team = pool.teams; team && count < wanted; team = team->staffing.next_listed)
        while (!team->staffing.keeps_workers && count < wanted &&
               (workers[count] = take_last(team)))
            count++;
    for (struct member *outer = self->member; outer && count < wanted; outer = outer->team->outer) {
        if (outer->team->is_governed) folding_stop(member_thread(team_member(outer->team, 0)));
        while (count < wanted && (workers[count] = take_last(outer->team))) count++;
    }
    return count;
}

static bool should_keep_workers(const struct thread *self) {
    unsigned level = self->member->team->active_level + 1;
    return level == 1 ? !self->is_worker && !self->leading : level <= settings.kept_levels;
}

static void pass_on_inheritance(const struct thread *self, struct thread *worker) {
    struct inheritance *inheritance = &worker->worker.inheritance;
    unsigned lineage = load_relaxed(&self->lineage);
    if (exchange_relaxed(&worker->lineage, lineage) == lineage) return;
    inheritance->cpus = affinity_of_thread();
    inheritance->place = self->place;
    os_signals_get(&inheritance->signals);
}

// A member gets its new worker only when the old one has let go of it.
static void staff(struct thread *self, struct team *team, struct thread *const workers[],
                  unsigned first, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        struct member *member = team_member(team, first + i);
        struct waiting wait = wait_begin(&self->waiter);
        while (load_acquire(&member->occupied)) wait_pause(&wait);
        wait_end(&wait);
        pass_on_inheritance(self, workers[i]);
        member->locality.first_cpu = workers[i]->first_cpu;
        store_relaxed(&member->occupied, true);
        store_release(&member->seat.waiter, &workers[i]->waiter);
        store_seq_cst(&workers[i]->worker.post, member);
    }
}

unsigned pool_recruit(struct thread *self, struct team *team, unsigned size,
                      const struct placement placements[]) {
    struct staffing *staffing = &team->staffing;
    size = min_u64(size, load_relaxed(&team->member_count));
    struct thread **workers = calloc(size, sizeof(struct thread *[1]));
    lock_acquire(&pool.lock);
    if (!staffing->is_listed) {
        staffing->is_listed = true;
        staffing->next_listed = pool.teams;
        fence_compiler(); // A fork finds the list whole.
        pool.teams = team;
    }
    staffing->keeps_workers = should_keep_workers(self);
    unsigned first = use_up_to(team, size);
    unsigned wanted = workers ? size - first : 0;
    unsigned count = gather(self, workers, wanted);
    lock_release(&pool.lock);
    // The workers are told at once to leave their old posts, which others may be waiting to fill.
    for (unsigned i = 0; i < count; i++) give_post(workers[i], no_thread.member);

    if (count < wanted && os_thread_can_start() &&
        (!staffing->retry_ns || clock_ns() >= staffing->retry_ns)) {
        count += workers_start(self, workers + count, wanted - count, first + count, placements);
        staffing->retry_ns = count < wanted ? clock_ns() + SECOND : 0;
    }
    staff(self, team, workers, first, count);
    free(workers);
    if (count) store_release(&staffing->counts, make_counts(first + count, first + count));
    return first + count;
}

void pool_take_back(struct team *list) {
    for (struct team *team = list, *next; team; team = next) {
        next = team->next_spare;
        lock_acquire(&pool.lock);
        pool_lend(team);
        for (struct thread *worker; (worker = take_last(team));) {
            give_post(worker, no_thread.member);
            worker->next_idle = pool.without_post;
            pool.without_post = worker;
        }
        team->staffing.keeps_workers = false;
        team->staffing.retry_ns = 0;
        lock_release(&pool.lock);
        team_recycle(team);
    }
}

// Under the lock: tells one idle worker to end. Returns false if there is none.
static bool dismiss_one(os_thread *handle) {
    struct thread *worker;
    if (!gather(&no_thread, &worker, 1)) return false;
    *handle = worker->worker.handle;
    add_relaxed(&pool.ending, 1);
    give_post(worker, NULL);
    return true;
}

void pool_thread_began(void) {
    lock_acquire(&pool.lock);
    pool.initial_threads++;
    lock_release(&pool.lock);
}

// A worker that ends has given the workers of its own teams back, so it too looks for idle ones.
// A tool must hear of each end before the process can exit, and that comes ahead of the
// destructors.
void pool_thread_ended(struct thread *self) {
    lock_acquire(&pool.lock);
    pool.initial_threads -= !self->is_worker;
    for (os_thread handle; !pool.initial_threads && dismiss_one(&handle);) os_thread_detach(handle);
    if (!load_relaxed(&self->worker.post)) sub_acq_rel(&pool.ending, 1);
    lock_release(&pool.lock);
    while (hooks_exact && !self->is_worker && load_acquire(&pool.ending))
        wait_nap(&self->waiter, 100 * MICROSECOND);
}

void pool_end_idle_workers(void) {
    VECTOR(os_thread) handles = {0};
    do {
        handles.count = 0;
        lock_acquire(&pool.lock);
        for (os_thread handle; dismiss_one(&handle);) VECTOR_PUSH(handles, handle);
        lock_release(&pool.lock);
        FOR_EACH (handle, handles) os_thread_join(*handle);
    } while (handles.count);
    free(handles.at);
}

// The teams stay listed, so that leak checkers can reach them, but they have no workers to take.
void pool_forget(unsigned initial_threads) {
    for (struct team *team = pool.teams; team; team = team->staffing.next_listed) {
        store_relaxed(&team->staffing.counts, 0);
        store_relaxed(&team->tasks.called, 0);
        for (unsigned i = 0; i < load_relaxed(&team->member_count); i++) {
            struct member *member = team_member(team, i);
            store_relaxed(&member->occupied, false);
            roster_remove(member, ROSTER_IDLE);
        }
    }
    store_relaxed(&pool.lock.word, 0);
    store_relaxed(&pool.ending, 0);
    pool.without_post = NULL;
    pool.initial_threads = initial_threads;
}
