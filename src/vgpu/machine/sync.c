// Where threads wait for each other: the team's barriers, and instructions of a whole warp.
#include "vgpu/machine/ordering.h"

static const struct instruction *block(struct thread *thread, enum thread_state state) {
    thread->state = state;
    thread->team->blocked_threads++;
    return end_turn(thread, thread->wait.in + 1);
}

static void unblock(struct thread *thread) {
    thread->team->blocked_threads--;
    make_ready(thread);
}

static void release_from_barrier(struct thread *thread, const struct barrier *barrier) {
    const struct instruction *in = thread->wait.in;
    acquire(thread, SCOPE_TEAM);
    if (in->operation == OP_POPC) *destination(thread, in, 0) = barrier->votes;
    if (in->operation == OP_AND) *destination(thread, in, 0) = barrier->votes == barrier->voters;
    if (in->operation == OP_OR) *destination(thread, in, 0) = barrier->votes != 0;
    unblock(thread);
}

// A barrier without a count waits for the warps that have not exited; one with a count, for that.
static void settle_barrier(struct team *team, uint32_t team_size, unsigned id) {
    struct barrier *barrier = &team->barriers[id];
    uint32_t expected = barrier->expected ? barrier->expected : team->live_warps * WARP_SIZE;
    if (!barrier->arrived || barrier->arrived < expected) return;
    for (uint32_t first = 0; first < team_size; first += WARP_SIZE) {
        uint32_t *held = &team->warps[first / WARP_SIZE].held[id];
        EACH_LANE(lane, *held) release_from_barrier(&team->threads[first + lane], barrier);
        *held = 0;
    }
    *barrier = (struct barrier){0};
    team->threads->launch->progress++;
}

// A warp arrives at a barrier, as 32 threads, once all of its live threads are there.
static void settle_arrivals(struct thread lanes[], unsigned id) {
    struct warp *warp = warp_of(lanes);
    struct barrier *barrier = &lanes->team->barriers[id];
    if (!warp->live || warp->arriving[id] != warp->live) return;
    warp->arriving[id] = 0;
    EACH_LANE(lane, warp->live) {
        struct thread *thread = &lanes[lane];
        uint32_t count = thread->wait.count;
        if (count && barrier->expected && count != barrier->expected)
            fault(thread, thread->wait.in, FAULT_INSTRUCTION,
                  "barrier %u is given a count of %u threads while others wait there for %u", id,
                  count, barrier->expected);
        release(thread, SCOPE_TEAM);
        barrier->expected = count;
        barrier->voters++;
        barrier->votes += thread->wait.value;
        if (thread->wait.in->operation == OP_ARRIVE)
            unblock(thread);
        else
            warp->held[id] |= 1U << lane;
    }
    barrier->arrived += WARP_SIZE;
    settle_barrier(lanes->team, lanes->launch->team_size, id);
}

const struct instruction *wait_at_barrier(struct thread *thread) {
    unsigned id = thread->wait.barrier;
    uint32_t *arriving = &warp_of(thread)->arriving[id];
    if (*arriving) {
        const struct thread *other = &lanes_of(thread)[__builtin_ctz(*arriving)];
        const struct instruction *in = thread->wait.in;
        if (other->wait.in != in && (other->wait.in->flags | in->flags) & FLAG_ALIGNED)
            fault(thread, in, FAULT_INSTRUCTION,
                  "divergent barrier: thread %u of the same warp waits at another instruction for "
                  "barrier %u, which is aligned",
                  other->number, id);
    }
    *arriving |= 1U << lane_of(thread);
    block(thread, THREAD_AT_BARRIER);
    settle_arrivals(lanes_of(thread), id);
    return NULL;
}

// Threads meet at instructions of one kind with one mask, which need not be the same instruction.
static bool can_meet(const struct waiting *a, const struct waiting *b) {
    return a->mask == b->mask && a->finish == b->finish && a->in->operation == b->in->operation;
}

static void settle_warp_sync(struct thread *thread) {
    struct warp *warp = warp_of(thread);
    struct thread *lanes = lanes_of(thread);
    uint32_t members = thread->wait.mask & warp->live;
    if (members & ~warp->syncing) return;
    EACH_LANE(lane, members) {
        if (!can_meet(&thread->wait, &lanes[lane].wait)) return;
    }
    warp->syncing &= ~members;
    EACH_LANE(lane, members) {
        thread->wait.finish(&lanes[lane], lanes, members);
        unblock(&lanes[lane]);
    }
}

const struct instruction *wait_for_warp(struct thread *thread) {
    uint32_t own = 1U << lane_of(thread);
    if (!(thread->wait.mask & own))
        fault(thread, thread->wait.in, FAULT_INSTRUCTION,
              "the thread is lane %u, which its own member mask %#010x leaves out", lane_of(thread),
              thread->wait.mask);
    warp_of(thread)->syncing |= own;
    block(thread, THREAD_AT_WARP_SYNC);
    settle_warp_sync(thread);
    return NULL;
}

const struct instruction *exit_thread(struct thread *thread) {
    struct team *team = thread->team;
    struct warp *warp = warp_of(thread);
    thread->state = THREAD_EXITED;
    thread->launch->progress++;
    warp->live &= ~(1U << lane_of(thread));
    release(thread, warp->live ? SCOPE_WARP : SCOPE_TEAM); // It counts as an arrival at barriers.
    if (!warp->live) team->live_warps--;
    if (!team->blocked_threads) return NULL;
    EACH_LANE(lane, warp->syncing) {
        if (warp->syncing >> lane & 1) settle_warp_sync(&lanes_of(thread)[lane]);
    }
    for (unsigned id = 0; id < BARRIERS; id++) {
        if (warp->live)
            settle_arrivals(lanes_of(thread), id);
        else
            settle_barrier(team, thread->launch->team_size, id);
    }
    return NULL;
}
