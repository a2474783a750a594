// Chooses which thread runs next, and for how long. All choices follow from the seed.
#include <time.h>

#include "vgpu/machine/access.h"
#include "vgpu/machine/memory.h"

enum {
    MAX_TURN_STEPS = 8192,
    TURN_LENGTHS = 9,     // A turn has up to 1, 2, 4, ... or 256 visible accesses.
    STEPS_PER_ACCESS = 3, // A turn in lockstep is counted in instructions.
    TURNS_PER_POLL = 32,  // How often a polling thread runs while others have work.
    STEPS_PER_ADMISSION = 1 << 22,
    POLL_MEMORY = 4, // A spin loop may read this many other values.
    PAUSES_PER_SITE = 8,
    PAUSE_STEPS = 1 << 17,
    IDLE_ROUNDS_BEFORE_CHECK = 32,
    STUCK_MILLISECONDS = 2000,
};

// Watches for a cycle in the state of threads that do nothing but poll (Brent's method).
struct idleness {
    uint64_t progress, rounds, state;
    unsigned stuck_for; // Milliseconds.
};

static _Atomic unsigned running_launches;

static uint64_t next_random(struct launch *launch) {
    return scramble(launch->random += UINT64_C(0x9e3779b97f4a7c15));
}

static size_t random_below(uint32_t random, size_t bound) { return (uint64_t)random * bound >> 32; }

static struct thread *take(thread_list *list, size_t index) {
    struct thread *thread = list->at[index];
    list->at[index] = list->at[--list->count];
    return thread;
}

void make_ready(struct thread *thread) {
    thread->state = THREAD_READY;
    if (thread->launch->in_lockstep) {
        if (warp_of(thread)->is_ready) return;
        warp_of(thread)->is_ready = true;
    }
    VECTOR_PUSH(thread->launch->ready, thread);
}

// Reading the same value again, with no visible write in between, is taken for spinning. A wrong
// guess costs nothing but the thread's turn.
const struct instruction *note_poll(struct thread *thread, const struct instruction *in,
                                    uint64_t address, unsigned size, uint64_t value) {
    struct poll *poll = &thread->poll;
    if (space_of(address) == SPACE_LOCAL) return in + 1;
    if (poll->in == in && poll->address == address && poll->value == value) {
        poll->age = 0;
        thread->state = THREAD_POLLING;
        return end_turn(thread, in + 1);
    }
    if (!poll->in || poll->in == in || ++poll->age > POLL_MEMORY)
        *poll = (struct poll){in, address, value, size, 0};
    return after_access(thread, in, address, READ);
}

// Chance alone seldom switches at just this point, and seldom for long enough.
bool pause_at(struct thread *thread, const struct instruction *in) {
    struct launch *launch = thread->launch;
    thread->last_read = 0;
    if (launch->pauses[in->site] == PAUSES_PER_SITE || launch->in_lockstep ||
        next_random(launch) % 4 == 0)
        return false;
    launch->pauses[in->site]++;
    if (!launch->paused.count) launch->pause_end = launch->steps + PAUSE_STEPS;
    thread->state = THREAD_PAUSED;
    return true;
}

void note_heap_use(struct thread *thread, int64_t bytes) {
    struct launch *launch = thread->launch;
    thread->heap_held += bytes;
    if (thread->heap_held <= thread->most_heap_held) return;
    thread->most_heap_held = thread->heap_held;
    uint64_t capacity = load_relaxed(&launch->request.kernel->module->memory->heap_capacity);
    if ((uint64_t)thread->heap_held * launch->team_size * launch->most_teams <= capacity) return;
    launch->may_exhaust_heap = true;
    launch->pause_end = launch->steps + PAUSE_STEPS;
    if (!launch->in_lockstep) thread->state = THREAD_PAUSED;
}

static void wake_all(thread_list *list) {
    while (list->count) make_ready(take(list, list->count - 1));
}

static void run_alone(struct thread *thread, unsigned accesses) {
    thread->accesses_left = accesses;
    thread->state = THREAD_RUNNING;
    const struct instruction *in = thread->next;
    unsigned steps = 0;
    do in = in->run(thread, in);
    while (++steps < MAX_TURN_STEPS && in);
    thread->launch->steps += steps;
    if (in) thread->next = in;

    struct launch *launch = thread->launch;
    if (thread->state == THREAD_RUNNING) make_ready(thread);
    if (thread->state == THREAD_CONVERGING) VECTOR_PUSH(launch->ready, thread);
    if (thread->state == THREAD_POLLING) VECTOR_PUSH(launch->polling, thread);
    if (thread->state == THREAD_PAUSED) VECTOR_PUSH(launch->paused, thread);
}

static void run_warp(struct thread *lane, unsigned accesses) {
    struct thread *waiting = run_in_lockstep(lane, accesses * STEPS_PER_ACCESS);
    warp_of(lane)->is_ready = false;
    if (waiting && waiting->state == THREAD_POLLING)
        VECTOR_PUSH(lane->launch->polling, waiting);
    else if (waiting)
        make_ready(waiting);
}

static void run_turn(struct launch *launch) {
    uint64_t random = next_random(launch);
    struct thread *thread = take(&launch->ready, random_below(random, launch->ready.count));
    unsigned accesses = 1 + (random >> 32 & ((1U << (random >> 48) % TURN_LENGTHS) - 1));
    if (launch->in_lockstep)
        run_warp(thread, accesses);
    else
        run_alone(thread, accesses);
    if (thread->team->live_warps) return;
    launch->teams_finished++;
    launch_admit_team(launch, thread->team);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (const unsigned char *byte = bytes; size--; byte++)
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t hash_state(const struct launch *launch) {
    uint64_t sum = 0;
    FOR_EACH (team, launch->teams) {
        for (const struct thread *thread = (*team)->threads;
             thread < (*team)->threads + launch->team_size; thread++) {
            if (thread->state == THREAD_EXITED) continue;
            uint64_t hash = hash_bytes((uintptr_t)thread->next, thread->register_file.at,
                                       thread->register_file.count * sizeof(uint64_t));
            sum += hash_bytes(hash, thread->stack, thread->stack_top);
        }
    }
    return sum;
}

static bool host_can_end_wait(const struct launch *launch) {
    bool is_visible = launch->request.shares_host_memory;
    for (unsigned site = 0; site < 2 * ACCESS_SITES; site++) {
        const struct allocation *allocation = launch->cache[site % 2][site / 2].allocation;
        is_visible |= allocation && allocation->use & USE_HOST_VISIBLE;
    }
    return is_visible;
}

// Called when every thread is blocked or polls a value that stands still. Threads whose state
// comes round again cannot go on by themselves; a copy or another kernel still gets time to help.
static void check_for_livelock(struct launch *launch, struct idleness *idle) {
    if (idle->progress != launch->progress) *idle = (struct idleness){.progress = launch->progress};
    if (++idle->rounds < IDLE_ROUNDS_BEFORE_CHECK) return;
    if (!idle->stuck_for) {
        // Looks at a few rounds after each power of two: cycles are short.
        uint64_t since = idle->rounds - (UINT64_C(1) << (63 - __builtin_clzll(idle->rounds)));
        if (!since) idle->state = hash_state(launch);
        if (!since || since > POLL_MEMORY || hash_state(launch) != idle->state) return;
    }
    const unsigned pause = 5;
    nanosleep(&(struct timespec){.tv_nsec = pause * 1000000L}, NULL);
    bool may_get_help = load_relaxed(&running_launches) > 1 || host_can_end_wait(launch);
    idle->stuck_for = may_get_help ? pause : idle->stuck_for + pause;
    if (idle->stuck_for > STUCK_MILLISECONDS)
        fault_in_launch(launch, "deadlock: threads spin on memory that no thread will change");
}

// Waking just one whose value has changed keeps a contended lock cheap.
static bool wake_one_poller(struct launch *launch) {
    thread_list *polling = &launch->polling;
    size_t index = random_below(next_random(launch), polling->count);
    for (size_t left = polling->count; left--; index = index + 1 < polling->count ? index + 1 : 0) {
        if (!poll_may_have_changed(polling->at[index])) continue;
        make_ready(take(polling, index));
        launch->progress++;
        return true;
    }
    return false;
}

// No thread is ready. Those that are paused go on only when nobody can make use of the pause.
static void find_work(struct launch *launch, struct idleness *idle) {
    if ((launch->may_exhaust_heap && launch_admit_team(launch, NULL)) || wake_one_poller(launch))
        return;
    if (launch->paused.count) {
        make_ready(take(&launch->paused, random_below(next_random(launch), launch->paused.count)));
        return;
    }
    if (!launch->polling.count) fault_in_launch(launch, "deadlock: every thread waits for others");
    if (idle->progress == launch->progress && idle->rounds && launch_admit_team(launch, NULL))
        return;
    check_for_livelock(launch, idle);
    wake_all(&launch->polling);
}

static void run_turns(struct launch *launch) {
    struct idleness idle = {0};
    uint64_t finished = 0;
    uint64_t next_admission = STEPS_PER_ADMISSION;
    uint64_t limit = launch->request.step_limit;
    for (launch->turn = 1; launch->teams_finished < launch->team_count; launch->turn++) {
        if (load_relaxed(launch->request.is_cancelled)) return;
        if (limit && launch->steps > limit)
            fault_in_launch(launch, "step limit: the kernel has not ended after %lu instructions",
                            limit);
        refresh_cache(launch);
        if (launch->steps >= launch->pause_end) wake_all(&launch->paused);
        if (!launch->ready.count)
            find_work(launch, &idle);
        else if (launch->polling.count && launch->turn % TURNS_PER_POLL == 0)
            make_ready(
                take(&launch->polling, random_below(next_random(launch), launch->polling.count)));
        run_turn(launch);

        // Teams that do not finish may be waiting for one that has not started.
        if (launch->steps < next_admission) continue;
        if (launch->teams_finished == finished) launch_admit_team(launch, NULL);
        finished = launch->teams_finished;
        next_admission = launch->steps + STEPS_PER_ADMISSION * launch->teams.count;
    }
}

void schedule(struct launch *launch) {
    enum { FIRST_TEAMS = 3 };
    add_relaxed(&running_launches, 1);
    if (!setjmp(launch->failure)) {
        for (unsigned i = 0; i < FIRST_TEAMS; i++) launch_admit_team(launch, NULL);
        run_turns(launch);
    }
    sub_relaxed(&running_launches, 1);
}
