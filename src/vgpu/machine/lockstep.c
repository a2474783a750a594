// Runs the lanes of a warp together, an instruction at a time, as GPUs before sm_70 always did.
// GCC's code depends on it: outside `simd` loops all 32 lanes do the work of one OpenMP thread, on
// the same memory. Lanes that have parted meet again because those that are behind go first.
#include "vgpu/machine/machine.h"

static bool is_behind(const struct thread *a, const struct thread *b) {
    if (a->frames.count != b->frames.count) return a->frames.count > b->frames.count;
    return (uintptr_t)a->next < (uintptr_t)b->next;
}

// Sets warp->running to the ready lanes that are furthest behind. Returns all the ready ones.
static uint32_t choose_lanes(struct warp *warp, const struct thread lanes[]) {
    const struct thread *last = NULL;
    uint32_t ready = 0;
    EACH_LANE(lane, warp->live) {
        if (lanes[lane].state != THREAD_READY) continue;
        ready |= 1U << lane;
        if (!last || is_behind(&lanes[lane], last)) {
            last = &lanes[lane];
            warp->running = 0;
        }
        if (!is_behind(last, &lanes[lane])) warp->running |= 1U << lane;
    }
    return ready;
}

// Returns whether the lanes all go on to the same instruction.
static bool step(struct thread lanes[], uint32_t running) {
    const struct thread *first = &lanes[__builtin_ctz(running)];
    const struct instruction *in = first->next;
    bool are_together = true;
    EACH_LANE(lane, running) {
        const struct instruction *next = in->run(&lanes[lane], in);
        if (next) lanes[lane].next = next;
        are_together &= next == first->next;
    }
    return are_together;
}

// If one of the lanes has found that it spins, the others wait with it.
static struct thread *find_poller(struct thread lanes[], uint32_t running) {
    struct thread *poller = NULL;
    EACH_LANE(lane, running) {
        if (lanes[lane].state == THREAD_POLLING) poller = &lanes[lane];
    }
    EACH_LANE(lane, poller ? running : 0) {
        lanes[lane].state = THREAD_POLLING;
        lanes[lane].poll = poller->poll;
    }
    return poller;
}

struct thread *run_in_lockstep(struct thread *lane, unsigned instructions) {
    struct warp *warp = warp_of(lane);
    struct thread *lanes = lanes_of(lane);
    struct thread *poller = NULL;
    EACH_LANE(each, warp->live) {
        if (lanes[each].state == THREAD_POLLING) lanes[each].state = THREAD_READY;
        lanes[each].accesses_left = UINT32_MAX;
    }
    uint32_t ready = choose_lanes(warp, lanes);
    for (; ready && instructions; instructions--) {
        lanes->launch->steps += __builtin_popcount(warp->running);
        if (step(lanes, warp->running) && warp->running == ready) continue;
        struct thread *found = find_poller(lanes, warp->running);
        if (found) poller = found;
        ready = choose_lanes(warp, lanes);
    }
    return ready ? &lanes[__builtin_ctz(ready)] : poller;
}
