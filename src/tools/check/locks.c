// The rules for one lock or critical section. A free lock is judged by its bytes: a destroyed one
// gets a mark, and what the core never writes was never initialized. Zeroes are a free lock only
// at an address where one was initialized.
#include "core/mutex.h"
#include "tools/check/holds.h"
#include "tools/check/watcher.h"

static const uint32_t destroyed_mark = 0xdead10cc;
enum { DEEPEST_NESTING = 1 << 24, ADDRESS_WORDS = 1 << 16 };

// A bit for each address of a lock. Addresses 16 MiB apart share one, which can only hide a misuse.
static _Atomic uint64_t initialized_addresses[ADDRESS_WORDS];

static bool is_nested(enum mutex_kind kind) {
    return kind == MUTEX_NEST_LOCK || kind == MUTEX_TEST_NEST_LOCK;
}

const char *lock_noun(enum mutex_kind kind) {
    return kind == MUTEX_CRITICAL ? "a critical section" : "a lock";
}

// Only its holder can rely on the answer.
static uint32_t nesting(const struct lock *lock) {
    return __atomic_load_n(&((const struct nest_lock *)lock)->count, __ATOMIC_RELAXED);
}

// A task's address is soon used again, so a task that sets a lock gets a number.
static uint64_t task_serial(struct thread *self) {
    static _Atomic uint64_t serials;
    uint64_t *serial = &task_extras(self, self->task)->tools.check.serial;
    if (!*serial) *serial = add_relaxed(&serials, 1) + 1;
    return *serial;
}

// Before OpenMP 3.0 a nested lock belonged to a thread.
static bool holds(struct watcher *watcher, const struct hold *hold, enum mutex_kind kind) {
    bool by_thread = is_nested(kind) && lock_holder(hold->address) & HOLDER_IS_THREAD;
    return by_thread ? hold->thread == watcher->id : hold->serial == task_serial(watcher->thread);
}

// Returns whether the address had been noted before.
static bool note_address(const struct lock *lock) {
    uintptr_t index = (uintptr_t)lock / sizeof *lock;
    _Atomic uint64_t *word = &initialized_addresses[index / 64 % ADDRESS_WORDS];
    uint64_t bit = (uint64_t)1 << index % 64;
    return load_relaxed(word) & bit || or_seq_cst(word, bit) & bit;
}

// Returns the lock's word. `hangs` says whether this use would wait for ever on stray bytes.
static uint32_t check_bytes(const struct site *site, struct lock *lock, enum mutex_kind kind,
                            bool hangs) {
    uint32_t word = load_relaxed(&lock->word);
    if (kind == MUTEX_CRITICAL) return word;
    if (word == destroyed_mark) {
        misuse(GO_ON, "%T uses a lock at %P that has been destroyed", site, site);
        cas_relaxed(&lock->word, &word, 0);
        return 0;
    }
    bool stray = is_nested(kind) ? nesting(lock) >= DEEPEST_NESTING
                                 : word && (word & ~LOCK_SLEEPERS) != HOLDER_WATCHED;
    bool known = note_address(lock);
    if (stray || (word && !known)) {
        misuse(hangs ? END_PROGRAM : GO_ON, "%T uses a lock at %P that was never initialized", site,
               site);
    } else if (!known) {
        misuse(GO_ON, "%T uses a lock at %P that was never initialized, or is a copy of one", site,
               site);
    }
    return word;
}

static void request(struct watcher *watcher, struct lock *lock, enum mutex_kind kind) {
    const struct site *site = &watcher->site;
    uint32_t word = check_bytes(site, lock, kind, true);
    if (kind == MUTEX_TEST_LOCK || kind == MUTEX_TEST_NEST_LOCK) return;
    struct hold hold;
    if (word && hold_find(lock, &hold) && hold.thread == watcher->id) {
        if (kind == MUTEX_CRITICAL)
            misuse(END_PROGRAM,
                   "%T enters a critical section at %P that it is already inside, "
                   "since %P; it would wait for itself",
                   site, site, &hold.site);
        bool own = holds(watcher, &hold, kind);
        if (is_nested(kind) && (own || lock_holder(lock) == watcher->thread->task->lock_id)) return;
        if (!hold.guard)
            misuse(END_PROGRAM,
                   "%T sets a lock at %P that %s set at %P and still holds; it would wait "
                   "for itself",
                   site, site, own ? "it" : "another of its tasks", &hold.site);
    }
    lock_order_request(watcher, lock);
    watcher->wanted_kind = kind;
    store_seq_cst(&watcher->wanted, lock);
    if (word || thread_count() > 1) watchdog_wake();
}

static void acquired(struct watcher *watcher, const struct lock *lock, enum mutex_kind kind) {
    store_relaxed(&watcher->wanted, NULL);
    if (is_nested(kind) && nesting(lock) > 1) return;
    uint64_t serial = kind == MUTEX_CRITICAL ? 0 : task_serial(watcher->thread);
    hold_add(&(struct hold){lock, serial, watcher->id, false, watcher->site, NULL});
    lock_order_acquired(watcher, lock);
}

// A lock that is set and has no entry was set before a fork, or is a copy.
static void release(struct watcher *watcher, struct lock *lock, enum mutex_kind kind) {
    const struct site *site = &watcher->site;
    bool is_set = check_bytes(site, lock, kind, false);
    bool is_last = !is_nested(kind) || nesting(lock) <= 1;
    struct hold hold;
    bool known = (is_last ? hold_remove : hold_find)(lock, &hold);
    if (is_last) lock_order_released(watcher, lock);
    if (kind == MUTEX_CRITICAL) return;
    if (!is_set) {
        // A nested lock's count would wrap, and it could never be freed again.
        misuse(is_nested(kind) ? END_PROGRAM : GO_ON, "%T unsets a lock at %P that is not set",
               site, site);
    } else if (known && !holds(watcher, &hold, kind) && !lock_order_holds(watcher, hold.guard)) {
        misuse(GO_ON,
               "%T unsets a lock at %P that another task, on %T, set at %P; only the task "
               "that set a lock may unset it",
               site, site, &hold.site, &hold.site);
    }
}

static void destroy(struct watcher *watcher, struct lock *lock, enum mutex_kind kind) {
    const struct site *site = &watcher->site;
    struct hold hold;
    lock_order_forget(watcher->thread->member->team);
    if (!check_bytes(site, lock, kind, false)) {
        store_relaxed(&lock->word, destroyed_mark);
    } else if (hold_find(lock, &hold)) {
        misuse(GO_ON, "%T destroys a lock at %P that %T set at %P and still holds", site, site,
               &hold.site, &hold.site);
    }
}

// Its memory may have been that of a lock that was never unset.
static void initialized(const struct lock *lock) {
    struct hold stale;
    hold_remove(lock, &stale);
    note_address(lock);
}

void lock_event(struct watcher *watcher, enum event event, struct lock *lock,
                enum mutex_kind kind) {
    switch (event) {
    case EVENT_MUTEX_REQUEST: request(watcher, lock, kind); break;
    case EVENT_MUTEX_ACQUIRED: acquired(watcher, lock, kind); break;
    case EVENT_MUTEX_RELEASE: release(watcher, lock, kind); break;
    case EVENT_MUTEX_DESTROY: destroy(watcher, lock, kind); break;
    default: initialized(lock);
    }
}
