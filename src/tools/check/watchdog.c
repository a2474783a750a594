// Finds the waits that cannot end. The watchdog is a thread that lives only while the program uses
// locks or has events to fulfil. It judges by what the threads wait for, never by how long.

#include "base/message.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/threads.h"
#include "tools/check/holds.h"
#include "tools/check/watcher.h"

enum {
    TICK = 100 * MILLISECOND,
    STUCK_TICKS = 5,     // The threads' states are read one by one, so they must be seen to last.
    PATIENT_TICKS = 100, // When one of the program's own threads could still fulfil an event.
};

static struct lock list_lock;
static struct watcher *watchers;
static _Atomic bool running;
static _Atomic uint64_t events_created, events_pending;

void watcher_enlist(struct watcher *watcher) {
    lock_acquire(&list_lock);
    watcher->next = watchers;
    watchers = watcher;
    lock_release(&list_lock);
}

void watcher_delist(struct watcher *watcher) {
    lock_acquire(&list_lock);
    struct watcher **link = &watchers;
    while (*link != watcher) link = &(*link)->next;
    *link = watcher->next;
    lock_release(&list_lock);
}

void watchdog_forked(struct watcher *survivor) {
    store_relaxed(&list_lock.word, 0);
    store_relaxed(&running, false);
    store_relaxed(&events_pending, 0);
    watchers = survivor;
    if (!survivor) return;
    survivor->next = NULL;
    survivor->system_id = os_thread_id();
}

// The runtime fulfils the events of target tasks itself.
void event_created(struct watcher *watcher, const struct task *task) {
    if ((task->flags & (TASK_DETACHED | TASK_TARGET)) != TASK_DETACHED) return;
    hold_add(&(struct hold){task, add_relaxed(&events_created, 1), watcher->id, true, watcher->site,
                            NULL});
    add_seq_cst(&events_pending, 1);
    watchdog_wake();
}

void event_fulfilled(const struct task *task) {
    struct hold hold;
    if (hold_remove(task, &hold)) sub_relaxed(&events_pending, 1);
}

static void report_event(enum outcome outcome, const char *consequence) {
    struct hold hold;
    if (load_relaxed(&events_pending) && hold_find_oldest_event(&hold))
        misuse(outcome, "%T created a detached task at %P whose event %s", &hold.site, &hold.site,
               consequence);
}

__attribute__((destructor)) static void report_event_at_exit(void) {
    report_event(GO_ON, "was never fulfilled before the program ended");
}

// The thread whose lock a still thread waits for, or NULL. While any thread can run, a lock with a
// guard has no certain holder.
static struct watcher *awaited(const struct watcher *watcher, bool standstill) {
    const struct lock *lock = load_acquire(&watcher->wanted);
    struct hold hold;
    if (!watcher->still || !lock || !hold_find(lock, &hold) || (hold.guard && !standstill))
        return NULL;
    struct watcher *holder = watchers;
    while (holder && holder->id != hold.thread) holder = holder->next;
    return holder;
}

static bool has_moved(const struct watcher *watcher) {
    return load_acquire(&watcher->events) != watcher->events_seen;
}

// A thread that has had no event since the tick began has released nothing in the meantime.
static void find_cycle(const struct watcher *first, unsigned thread_count, bool standstill) {
    const struct watcher *second = awaited(first, standstill), *at = second;
    uint64_t length = 1;
    for (; at && at != first && length < thread_count; length++) {
        const struct watcher *next = awaited(at, standstill);
        at = has_moved(at) ? NULL : next;
    }
    if (at != first || second == first || has_moved(first)) return;
    misuse(END_PROGRAM,
           "deadlock: %u threads take locks in a cycle; %T waits at %P for %s held by %T, which "
           "waits at %P; take them in one order everywhere",
           length, &first->site, &first->site, lock_noun(first->wanted_kind), &second->site,
           &second->site);
}

static bool is_blocked(const struct watcher *watcher) {
    const struct lock *lock = load_acquire(&watcher->wanted);
    return watcher->still && (lock || load_relaxed(&watcher->thread->waiter.state) != AWAKE);
}

// One of the process's threads is the watchdog.
static bool has_other_threads(unsigned thread_count) {
    unsigned all = os_process_thread_count();
    return !all || all > thread_count + 1;
}

static void report_lock_wait(const struct watcher *watcher) {
    const struct site *site = &watcher->site;
    const char *noun = lock_noun(watcher->wanted_kind);
    const struct watcher *holder = awaited(watcher, true);
    struct hold hold;
    if (!hold_find(load_relaxed(&watcher->wanted), &hold))
        misuse(END_PROGRAM,
               "%T waits at %P for %s that no thread can release: it was never "
               "initialized, or was held when it was copied or the process forked",
               site, site, noun);
    if (!holder)
        misuse(END_PROGRAM,
               "deadlock: %T waits at %P for %s that was taken at %P by a thread that "
               "has ended",
               site, site, noun, &hold.site);
    // The report is for the end of a chain of waits.
    if (holder != watcher && load_relaxed(&holder->wanted)) return;
    misuse(END_PROGRAM,
           "deadlock: %T waits at %P for %s that %T took at %P and still holds while "
           "it waits at %P",
           site, site, noun, &hold.site, &hold.site, &holder->site);
}

// Every OpenMP thread has been blocked for `ticks`. Only an event can help them now.
static void report_standstill(unsigned thread_count, unsigned ticks) {
    bool expects_event = load_relaxed(&events_pending);
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next)
        expects_event |=
            load_relaxed(&load_relaxed(&watcher->member)->team->tasks.events_pending) > 0;
    if (expects_event && has_other_threads(thread_count)) {
        if (ticks == PATIENT_TICKS)
            report_event(GO_ON, "is still not fulfilled; all OpenMP threads have waited for 10 s");
        return;
    }
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next) {
        find_cycle(watcher, thread_count, true);
        if (load_relaxed(&watcher->wanted)) report_lock_wait(watcher);
    }
    report_event(END_PROGRAM, "is never fulfilled: every thread is waiting, so none can call "
                              "omp_fulfill_event");
}

// Returns whether anything is left to watch.
static bool inspect(unsigned *stuck_ticks) {
    unsigned count = 0;
    bool needed = load_seq_cst(&events_pending), still = true, blocked = true, runnable = false;
    for (struct watcher *watcher = watchers; watcher; watcher = watcher->next, count++) {
        uint64_t events = load_acquire(&watcher->events);
        watcher->still = events == watcher->events_seen;
        watcher->events_seen = events;
        needed |= load_seq_cst(&watcher->wanted) != NULL;
        still &= watcher->still;
        blocked &= is_blocked(watcher);
    }
    if (!needed || !count) return false;
    if (still) wait_hurry(); // A thread that spins cannot be told from one that works.
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next) {
        find_cycle(watcher, count, false);
        // A thread that has lost its CPU just before it would have gone on is not asleep.
        runnable = runnable || (blocked && os_thread_is_runnable(watcher->system_id));
    }
    if (!blocked) *stuck_ticks = 0;
    if (blocked && !runnable && ++*stuck_ticks >= STUCK_TICKS)
        report_standstill(count, *stuck_ticks);
    return true;
}

// It lowers `running` before it looks, and a thread publishes its wait before it reads `running`.
// So either this watchdog sees the wait, or that thread starts another.
static void *watch(UNUSED void *argument) {
    os_thread_set_name("heddle-check");
    unsigned stuck_ticks = 0;
    for (bool needed = true; needed;) {
        os_sleep_ns(TICK);
        lock_acquire(&list_lock);
        store_seq_cst(&running, false);
        needed = inspect(&stuck_ticks);
        store_relaxed(&running, needed);
        lock_release(&list_lock);
    }
    return NULL;
}

void watchdog_wake(void) {
    if (load_seq_cst(&running)) return;
    lock_acquire(&list_lock);
    if (!load_relaxed(&running)) {
        if (!os_service_start(watch, NULL))
            WARN_ONCE("the checker cannot start its thread, and will not find deadlocks");
        store_relaxed(&running, true);
    }
    lock_release(&list_lock);
}
