#include "sync/cpu_sharing.h"

#include "os/affinity.h"
#include "os/clock.h"
#include "os/threads.h"
#include "os/usage.h"

enum {
    CPU_MARKS = 1024,
    CROWDING_MEMORY = 8,
    // The first attempts to part are this far apart, and they get rarer while they do not help.
    PARTING_INTERVAL = 400 * MICROSECOND,
    PARTING_DOUBLINGS = 4,
    IDLE_CPU_MEMORY = 20 * MILLISECOND,
    LONG_TURN = 2 * MILLISECOND, // A time slice for each of two threads takes at least this.
    LONG_TURNS_APART = 30 * MILLISECOND, // A long turn with no other this near may be chance.
    TIME_APART = 500 * MILLISECOND,
};

static _Atomic(const struct waiter *) marks[CPU_MARKS];
static _Atomic int64_t has_idle_cpu_until_ns;

// Returns whether the CPU had another's mark.
static bool mark(struct waiter *waiter, unsigned cpu) {
    _Atomic(const struct waiter *) *place = &marks[cpu % CPU_MARKS];
    const struct waiter *last = load_relaxed(place);
    if (last != waiter) store_release(place, waiter);
    if (load_relaxed(&waiter->marked_cpu) != cpu) store_relaxed(&waiter->marked_cpu, cpu);
    return last && last != waiter;
}

void cpu_mark(struct waiter *waiter) { mark(waiter, (unsigned)os_current_cpu()); }

bool cpu_is_shared(struct waiter *waiter) {
    struct patience *patience = &waiter->patience;
    if (mark(waiter, (unsigned)os_current_cpu())) {
        patience->crowding = CROWDING_MEMORY;
    } else if (patience->crowding) {
        patience->crowding--;
    }
    if (!patience->crowding) patience->partings = 0;
    return patience->crowding;
}

// The mark keeps other threads that are parting from choosing the same CPU.
static bool claim_if_vacant(unsigned cpu, void *waiter) {
    const struct waiter *last = load_acquire(&marks[cpu % CPU_MARKS]);
    if (last && load_relaxed(&last->marked_cpu) == cpu && load_relaxed(&last->state) == AWAKE)
        return false;
    mark(waiter, cpu);
    return true;
}

static bool move_away(struct waiter *waiter) {
    if (!affinity_hop(claim_if_vacant, waiter)) return false;
    waiter->patience.crowding = 0;
    return true;
}

static bool may_move(const struct waiter *waiter) {
    return waiter->patience.may_move && !fiber_is_involved(&waiter->fiber);
}

void cpu_note_turn(struct waiter *waiter, int64_t now) {
    struct patience *patience = &waiter->patience;
    if (!patience->crowding || now - patience->seen_ns < LONG_TURN || !may_move(waiter)) return;
    if (patience->seen_ns - patience->long_turn_ns < LONG_TURNS_APART && move_away(waiter))
        patience->apart_until_ns = now + TIME_APART;
    patience->long_turn_ns = now;
}

// Two threads share this CPU, so another is idle unless more threads are ready than there are CPUs.
// Only the program's own threads look, since that takes a file descriptor: a worker may be waiting
// beside serial code, which may count on getting the lowest free one.
static void look_for_idle_cpu(int64_t now) {
    struct os_load load = os_load();
    bool is_idle = load.ready_threads && load.ready_threads <= load.cpus;
    store_relaxed(&has_idle_cpu_until_ns, is_idle ? now + IDLE_CPU_MEMORY : 0);
}

// Threads that yield to each other look busy on one CPU, and the kernel is slow to part them. It
// most often puts a thread that is woken on an idle CPU, so a sleep is tried first. A kernel that
// packs light threads together needs to be told.
bool cpu_try_to_part(struct waiter *waiter, int64_t now) {
    struct patience *patience = &waiter->patience;
    if (now < patience->part_at_ns) return false;
    if (!patience->is_worker) look_for_idle_cpu(now);
    bool moves =
        may_move(waiter) && (now < patience->apart_until_ns ||
                             (patience->partings && now < load_relaxed(&has_idle_cpu_until_ns)));
    patience->part_at_ns = now + (PARTING_INTERVAL << patience->partings);
    if (patience->partings < PARTING_DOUBLINGS) patience->partings++;
    return !(moves && move_away(waiter));
}

void cpu_after_sleep(struct waiter *waiter, int64_t now) {
    if (!may_move(waiter) || !mark(waiter, (unsigned)os_current_cpu())) return;
    struct patience *patience = &waiter->patience;
    patience->crowding = CROWDING_MEMORY;
    if (!patience->partings) patience->partings = 1;
    cpu_try_to_part(waiter, now);
}
