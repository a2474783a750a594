#include "sync/overseer.h"

#include <errno.h>

#include "config/settings.h"
#include "os/clock.h"
#include "os/context.h"
#include "os/futex.h"
#include "os/guard.h"
#include "os/lifetime.h"
#include "os/process.h"
#include "os/threads.h"
#include "os/traps.h"

enum {
    TICK = 2 * MILLISECOND,
    // Each tick takes some tens of microseconds from a busy CPU, so they get rarer while all crews
    // keep taking steps.
    LONGEST_TICK = 10 * MILLISECOND,
    TICKS_UNTIL_IDLE = 15,
    TICKS_UNTIL_STALL = 50, // Even if the kernel thread has only been waiting for a CPU.
    REVIEW_INTERVAL = 250 * MILLISECOND,
    LINGER = 300 * MILLISECOND,
    // A call that needs the caller's own kernel thread waits this long for the fiber that is on it.
    PATIENCE_FOR_HOME = SECOND,
    // A fork waits this long for the overseer to leave the loader, where it may itself be waiting.
    PATIENCE_FOR_LOADER = SECOND,
    NAP = 100 * MICROSECOND,
};

// `verdict` is PENDING from when a leader asks for a review until the overseer has made it. Whoever
// makes a review void sets it to UNKNOWN, and then dissolves all crews.
enum verdict { UNKNOWN, PENDING, REVIEWING, SAFE, UNSAFE };
static _Atomic int verdict;
static _Atomic int64_t reviewed_ns, surveyed_ns;
static _Atomic bool has_traps, is_untraced;
static _Atomic bool threads_differ; // For good, since an OS_CALL_LASTS.

// A child would find the loader's list locked for ever if the overseer had it at the fork.
static _Atomic unsigned forks;
static _Atomic bool is_in_loader;

// Each request raises this word, which is zero only while there is no overseer.
static _Atomic uint32_t requests;
static _Atomic(struct crew *) crews;

#define FOR_EACH_CREW(each)                                                                        \
    for (struct crew * (each) = load_acquire(&crews); (each); (each) = (each)->next_overseen)

// The list can change under a reader, so a walk takes no more steps than are `left`.
#define FOR_EACH_FIBER(each, crew, left)                                                           \
    for (struct fiber * (each) = (crew)->leader; (each) && (left)-- > 0;                           \
         (each) = load_relaxed(&(each)->next_in_crew))

static void void_review(void) {
    store_seq_cst(&verdict, UNKNOWN);
    FOR_EACH_CREW(crew) crew_dissolve(crew);
}

// The caller may be in a signal handler, where thread-local data cannot be trusted to exist.
static struct fiber *calling_fiber(void) {
    FOR_EACH_CREW(crew) {
        uintptr_t pointer = os_thread_pointer();
        unsigned left = load_relaxed(&crew->size);
        FOR_EACH_FIBER(fiber, crew, left)
        if (load_relaxed(&fiber->engaged) && load_relaxed(&fiber->thread_pointer) == pointer)
            return fiber;
    }
    return NULL;
}

// And with no trap set.
static bool are_home(bool springs_traps) {
    FOR_EACH_CREW(crew) {
        unsigned left = load_relaxed(&crew->size);
        FOR_EACH_FIBER(fiber, crew, left) {
            bool has_trap_set = load_relaxed(&fiber->trap);
            if (has_trap_set && springs_traps) os_trap_spring(load_relaxed(&fiber->thread_id));
            if (has_trap_set || !fiber_is_home(fiber)) return false;
        }
    }
    return true;
}

static bool spring_until_home(void) { return are_home(true); }

static void await_briefly(bool (*condition)(void), int64_t patience_ns) {
    for (int64_t start = clock_ns(); !condition() && clock_ns() - start < patience_ns;)
        os_sleep_ns(NAP);
}

// A host that only computes would keep its trap for long, so that is sprung. Most clear it by
// themselves within a nap, and a spring that came late would interrupt their next call.
static void await_all_at_home(int64_t patience_ns) {
    if (are_home(false)) return;
    os_sleep_ns(NAP);
    await_briefly(spring_until_home, patience_ns);
}

// A leader between regions holds nobody up. A host's kernel thread is its own, but what it changes
// or measures there in a region would include its guests. A handler on a stack for signals stays,
// since that stack belongs to the kernel thread.
static void unfold_caller(enum os_call_kind kind) {
    struct fiber *self = calling_fiber();
    if (!self || load_relaxed(&self->switching)) return;
    struct crew *crew = load_relaxed(&self->crew);
    const void *site = load_relaxed(&crew->site);
    if (fiber_is_home(self) && !site && kind != OS_CALL_CHANGES_OWN) return;
    if (site) store_relaxed(&crew->troubled_site, site);
    crew_dissolve(crew);
    // Nobody blocks away from home, where a spring could cut the call short. Without springs,
    // though, the way home may be barred by the very thread that a wait is for.
    bool insists = kind > OS_CALL_WAITS || (kind == OS_CALL_WAITS && overseer_has_traps());
    if (!fiber_is_home(self) && os_signal_stack() != OS_ON_SIGNAL_STACK)
        fiber_go_home(self, insists ? PATIENCE_FOR_HOME : 0);
}

void overseer_before_call(enum os_call_kind kind) {
    if (!load_relaxed(&crews)) return;
    int error = errno;
    if (kind == OS_CALL_LASTS) store_seq_cst(&threads_differ, true);
    if (kind >= OS_CALL_REACHES) void_review();
    if (kind != OS_CALL_EXTENDS) unfold_caller(kind);
    // A handler sees the thread-local data of the fiber that its kernel thread is running.
    if (kind == OS_CALL_SIGNALS) await_all_at_home(PATIENCE_FOR_HOME);
    errno = error;
}

static bool trap_is_set(void) {
    struct fiber *self = calling_fiber();
    return self && load_relaxed(&load_relaxed(&self->carrier)->trap);
}

// A host of a dissolved plan may be in no list any more, and then needs no trap.
static bool clear_trap_if_home(void) {
    struct fiber *self = calling_fiber();
    if (!self) os_trap_attach(NULL);
    if (self && fiber_is_home(self)) store_relaxed(&self->trap, false);
    return !self || fiber_is_home(self);
}

// The trap is cleared first for the calls that are made here, and last for the one that sprang it.
static void before_trapped_call(enum os_call_kind kind) {
    struct fiber *self = calling_fiber();
    store_relaxed(&load_relaxed(&self->carrier)->trap, false);
    overseer_before_call(kind);
    struct fiber *carrier = load_relaxed(&self->carrier);
    store_relaxed(&carrier->trap, kind == OS_CALL_NONE && carrier != self && carrier->has_trap);
}

// Without traps a guest could ask the kernel about itself unnoticed, so then teams fold only where
// the user has asked for it.
static bool install_traps(void) {
    static const struct os_trap_listener listener = {trap_is_set, clear_trap_if_home,
                                                     before_trapped_call};
    store_relaxed(&has_traps, os_traps_install(&listener));
    return load_relaxed(&has_traps) || settings.fold != FOLD_UNSET;
}

// An idle process keeps no handler.
static void uninstall_traps(void) {
    if (!load_relaxed(&has_traps)) return;
    void_review();
    FOR_EACH_CREW(crew) if (load_seq_cst(&crew->state) != CREW_OPEN) return;
    await_all_at_home(TICK);
    if (!are_home(false)) return;
    store_relaxed(&has_traps, false);
    os_traps_uninstall();
}

bool overseer_has_traps(void) { return load_relaxed(&has_traps); }

static bool has_left_loader(void) { return !load_seq_cst(&is_in_loader); }

static void before_fork(void) {
    struct fiber *self = calling_fiber();
    if (self && !fiber_is_home(self)) overseer_before_call(OS_CALL_IS_OWN);
    add_seq_cst(&forks, 1);
    await_briefly(has_left_loader, PATIENCE_FOR_LOADER);
}

static void after_fork(void) { sub_seq_cst(&forks, 1); }

// Returns whether the libraries are safe. No crew may be folded meanwhile, since the overseer may
// have to wait for the loader, and the loader for a member.
static bool guard_libraries(void) {
    static bool has_guarded, are_safe;
    if (!has_guarded) os_on_fork(before_fork, after_fork, NULL);
    for (store_seq_cst(&is_in_loader, true); load_seq_cst(&forks);) {
        store_seq_cst(&is_in_loader, false);
        os_sleep_ns(NAP);
        store_seq_cst(&is_in_loader, true);
    }
    if (!has_guarded || os_guard_is_stale()) are_safe = os_guard_libraries(overseer_before_call);
    has_guarded = true;
    store_seq_cst(&is_in_loader, false);
    return are_safe;
}

// This finds the libraries which the guard has not seen coming, such as those that the C library
// loads for itself. A leader does it, since it takes a file descriptor: the overseer runs beside
// serial code, which may count on getting the lowest free one.
static void survey(int64_t now) {
    static _Atomic uint64_t code_size;
    struct os_process_survey found = os_guard_survey();
    store_relaxed(&surveyed_ns, now);
    store_seq_cst(&is_untraced, found.is_untraced);
    bool has_grown = exchange_relaxed(&code_size, found.code_size) != found.code_size;
    if ((has_grown || !found.is_untraced) && load_seq_cst(&verdict) == SAFE) void_review();
}

void overseer_keep_informed(int64_t now) {
    if (now - load_relaxed(&surveyed_ns) > REVIEW_INTERVAL / 2) survey(now);
}

// A verdict of SAFE is only renewed.
static void review(void) {
    int expected = load_seq_cst(&verdict) == SAFE ? SAFE : PENDING;
    if (expected == PENDING) {
        if (!cas_seq_cst(&verdict, &expected, REVIEWING)) return;
        expected = REVIEWING;
    }
    bool is_plain = load_seq_cst(&is_untraced) && os_guard_state_is_plain();
    int outcome = is_plain && !load_seq_cst(&threads_differ) ? SAFE : UNSAFE;
    if (outcome == SAFE && expected == SAFE && overseer_has_traps() && !os_traps_are_installed())
        outcome = UNKNOWN;
    // A library that has been loading meanwhile may have installed a handler.
    if (outcome == SAFE && expected == REVIEWING &&
        !(install_traps() && guard_libraries() && os_guard_state_is_plain()))
        outcome = UNSAFE;
    store_relaxed(&reviewed_ns, clock_ns());
    cas_seq_cst(&verdict, &expected, outcome);
    if (outcome != SAFE) FOR_EACH_CREW(crew) crew_dissolve(crew);
}

// Whether the host's kernel thread has stayed in one step for too long.
static bool is_stalled(const struct crew *crew, struct fiber *host, bool in_region) {
    struct watch *watch = &host->watch;
    unsigned steps = load_relaxed(&crew->steps);
    int id = load_relaxed(&host->thread_id);
    if (steps != watch->steps || !in_region || load_relaxed(&host->resting)) {
        *watch = (struct watch){.steps = steps};
        return false;
    }
    if (++watch->ticks >= TICKS_UNTIL_STALL || !load_relaxed(&host->engaged))
        return watch->ticks > 1;
    int64_t run_ns = os_run_time_of(id), before = watch->last_run_ns;
    watch->last_run_ns = run_ns;
    if (watch->ticks == 1) watch->first_run_ns = run_ns - TICK;
    if (watch->ticks > 1 && run_ns - watch->first_run_ns >= load_relaxed(&crew->longest_step_ns))
        return true;
    return run_ns - before < TICK / 2 && !os_thread_is_runnable(id);
}

// Returns whether the crew has taken a step since the last tick.
static bool oversee(struct crew *crew) {
    bool in_region = load_relaxed(&crew->site);
    unsigned steps = load_relaxed(&crew->steps);
    bool has_advanced = steps != crew->steps_seen;
    crew->idle_ticks = in_region || has_advanced ? 0 : crew->idle_ticks + 1;
    crew->steps_seen = steps;
    if (crew->idle_ticks >= TICKS_UNTIL_IDLE) crew_dissolve(crew);
    unsigned left = load_relaxed(&crew->kernel_threads);
    FOR_EACH_FIBER(host, crew, left)
    if (load_relaxed(&host->host) == host && is_stalled(crew, host, in_region)) crew_give_way(crew);
    return has_advanced;
}

// Returns the time until the next tick, or 0 if no crew is folded.
static int64_t tick(int64_t last_interval) {
    bool any = false, all_advance = true;
    FOR_EACH_CREW(crew) {
        if (load_seq_cst(&crew->state) != CREW_FOLDED) continue;
        any = true;
        all_advance &= oversee(crew);
    }
    if (load_seq_cst(&verdict) == PENDING ||
        (any && clock_ns() - load_relaxed(&reviewed_ns) > REVIEW_INTERVAL / 2))
        review();
    if (!any) return 0;
    uint64_t longer = min_u64(last_interval + last_interval / 16, LONGEST_TICK);
    return all_advance && last_interval ? (int64_t)longer : TICK;
}

static void *run_overseer(UNUSED void *unused) {
    os_thread_set_name("heddle-overseer");
    for (int64_t needed_ns = clock_ns(), interval = 0;;) {
        uint32_t seen = load_seq_cst(&requests);
        interval = tick(interval);
        if (interval) {
            needed_ns = clock_ns();
            os_sleep_ns(interval);
        } else if (clock_ns() - needed_ns < LINGER) {
            futex_wait(&requests, seen, LINGER);
        } else {
            uninstall_traps();
            if (cas_seq_cst(&requests, &seen, 0)) return NULL;
        }
    }
}

// Returns false if there is no overseer, and none can be started.
static bool summon(void) {
    uint32_t seen = load_relaxed(&requests);
    while (!cas_seq_cst(&requests, &seen, (seen + 2) | 1)) continue;
    if (seen) {
        futex_wake(&requests);
    } else if (!os_service_start(run_overseer, NULL)) {
        store_seq_cst(&requests, 0);
        store_relaxed(&reviewed_ns, clock_ns());
        store_seq_cst(&verdict, UNSAFE);
        FOR_EACH_CREW(crew) crew_dissolve(crew);
        return false;
    }
    return true;
}

bool overseer_allows(struct crew *crew) {
    if (!crew->is_overseen) {
        crew->is_overseen = true;
        crew->next_overseen = load_relaxed(&crews);
        while (!cas_seq_cst(&crews, &crew->next_overseen, crew)) continue;
    }
    int known = load_seq_cst(&verdict);
    if (known == PENDING || known == REVIEWING) return false;
    int64_t lasts = known == UNSAFE ? 8 * (int64_t)REVIEW_INTERVAL : REVIEW_INTERVAL;
    if (known != UNKNOWN && clock_ns() - load_relaxed(&reviewed_ns) < lasts) return known == SAFE;
    survey(clock_ns());
    if (cas_seq_cst(&verdict, &known, PENDING)) {
        FOR_EACH_CREW(other) crew_dissolve(other);
        summon();
    }
    return false;
}

bool overseer_is_reviewing(void) {
    int known = load_relaxed(&verdict);
    return known == PENDING || known == REVIEWING;
}

bool overseer_has_refused(void) { return load_relaxed(&verdict) == UNSAFE; }

bool overseer_watch(void) { return load_seq_cst(&verdict) == SAFE && summon(); }

void overseer_forget(void) {
    store_relaxed(&requests, 0);
    store_relaxed(&forks, 0);
    store_relaxed(&is_in_loader, false);
    store_relaxed(&verdict, UNKNOWN);
    FOR_EACH_CREW(crew) store_relaxed(&crew->state, CREW_OPEN);
}
