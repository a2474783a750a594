// Instructions that several threads execute together: barriers, and those of a warp.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/ordering.h"

// Turns for which a thread at activemask waits for lanes that are still running.
enum { CONVERGENCE_PATIENCE = 256 };

// The operands are [result,] barrier [, count] [, predicate].
static const struct instruction *barrier(struct thread *thread, const struct instruction *in) {
    unsigned reduces = in->type[0] != TYPE_NONE;
    bool has_count = in->operand_count - 2 * reduces > 1;
    struct waiting *wait = &thread->wait;
    *wait = (struct waiting){.in = in, .barrier = source(thread, in, reduces)};
    if (reduces) wait->value = source(thread, in, in->operand_count - 1) & 1;
    if (has_count) wait->count = source(thread, in, reduces + 1);
    if (wait->barrier >= BARRIERS)
        fault(thread, in, FAULT_INSTRUCTION, "barrier %u: a team has %d", wait->barrier, BARRIERS);
    if (has_count && (!wait->count || wait->count % WARP_SIZE))
        fault(thread, in, FAULT_INSTRUCTION,
              "barrier %u is given a count of %u threads, which is not a number of whole warps",
              wait->barrier, wait->count);
    return wait_at_barrier(thread);
}

// Defines a handler that brings operand `brought` to the lanes in its last operand.
#define WARP_SYNC(name, brought, finisher)                                                         \
    static const struct instruction *name(struct thread *thread, const struct instruction *in) {   \
        thread->wait = (struct waiting){.in = in,                                                  \
                                        .value = source(thread, in, brought),                      \
                                        .mask = source(thread, in, in->operand_count - 1),         \
                                        .finish = (finisher)};                                     \
        return wait_for_warp(thread);                                                              \
    }

static void give(struct thread *thread, uint64_t value, bool predicate) {
    *destination(thread, thread->wait.in, 1) = predicate;
    *destination(thread, thread->wait.in, 0) = value;
}

// What is read from a lane that takes no part is undefined, and so poison.
static void finish_shuffle(struct thread *thread, const struct thread lanes[], uint32_t members) {
    const struct instruction *in = thread->wait.in;
    int lane = (int)lane_of(thread);
    int distance = (int)(source(thread, in, 3) % WARP_SIZE);
    uint32_t control = source(thread, in, 4);
    int segment = (int)((control >> 8) % WARP_SIZE);
    int bound = (lane & segment) | ((int)(control % WARP_SIZE) & ~segment);
    int from = in->operation == OP_UP     ? lane - distance
               : in->operation == OP_DOWN ? lane + distance
               : in->operation == OP_BFLY ? lane ^ distance
                                          : (lane & segment) | (distance & ~segment);
    bool is_in_range = in->operation == OP_UP ? from >= bound : from <= bound;
    if (!is_in_range) from = lane;
    give(thread, members >> from & 1 ? lanes[from].wait.value : POISON, is_in_range);
}

// The members whose value agrees with `value` in its low `bits`.
static uint32_t lanes_with(const struct thread lanes[], uint32_t members, uint64_t value,
                           unsigned bits) {
    uint32_t found = 0;
    EACH_LANE(lane, members) {
        if (!zero_extend(lanes[lane].wait.value ^ value, bits)) found |= 1U << lane;
    }
    return found;
}

static void finish_vote(struct thread *thread, const struct thread lanes[], uint32_t members) {
    const struct instruction *in = thread->wait.in;
    uint32_t ayes = lanes_with(lanes, members, true, 1);
    result(thread, in,
           in->operation == OP_ALL   ? ayes == members
           : in->operation == OP_ANY ? ayes != 0
           : in->operation == OP_UNI ? ayes == members || !ayes
                                     : ayes);
}

static void finish_match(struct thread *thread, const struct thread lanes[], uint32_t members) {
    const struct instruction *in = thread->wait.in;
    uint32_t same = lanes_with(lanes, members, thread->wait.value, width(in));
    if (in->operation == OP_ANY)
        result(thread, in, same);
    else
        give(thread, same == members ? members : 0, same == members);
}

static void finish_reduction(struct thread *thread, const struct thread lanes[], uint32_t members) {
    const struct instruction *in = thread->wait.in;
    int64_t total = (int64_t)extend(thread->wait.value, in->type[0]);
    EACH_LANE(lane, members & ~(1U << lane_of(thread))) {
        int64_t value = (int64_t)extend(lanes[lane].wait.value, in->type[0]);
        switch (in->operation) {
        case OP_AND: total &= value; break;
        case OP_OR: total |= value; break;
        case OP_XOR: total ^= value; break;
        case OP_MIN: total = value < total ? value : total; break;
        case OP_MAX: total = value > total ? value : total; break;
        default: total += value;
        }
    }
    result(thread, in, total);
}

static void finish_election(struct thread *thread, UNUSED const struct thread lanes[],
                            uint32_t members) {
    unsigned leader = __builtin_ctz(members);
    give(thread, leader, lane_of(thread) == leader);
}

// Of a warp's instructions, only its barrier orders memory.
static void finish_barrier(struct thread *thread, UNUSED const struct thread lanes[],
                           UNUSED uint32_t members) {
    acquire(thread, SCOPE_WARP);
}

static const struct instruction *sync_warp(struct thread *thread, const struct instruction *in) {
    release(thread, SCOPE_WARP);
    thread->wait =
        (struct waiting){.in = in, .mask = source(thread, in, 0), .finish = finish_barrier};
    return wait_for_warp(thread);
}

WARP_SYNC(shuffle, 2, finish_shuffle)
WARP_SYNC(vote, 1, finish_vote)
WARP_SYNC(match_any, 1, finish_match)
WARP_SYNC(match_all, 2, finish_match)
WARP_SYNC(reduce, 1, finish_reduction)
WARP_SYNC(elect, 0, finish_election)

// Hardware keeps a warp together where it can. So the thread tries the instruction again while
// lanes are on their way, and then goes on with all that have come to it.
static const struct instruction *active_mask(struct thread *thread, const struct instruction *in) {
    if (thread->launch->in_lockstep) return result(thread, in, warp_of(thread)->running);
    struct thread *lanes = lanes_of(thread);
    uint32_t present = 1U << lane_of(thread);
    bool others_run = false;
    EACH_LANE(lane, warp_of(thread)->live) {
        others_run |= lanes[lane].state == THREAD_READY;
        if (lanes[lane].state == THREAD_PAUSED) {
            others_run = true;
            thread->launch->pause_end = 0;
        }
        if (lanes[lane].state == THREAD_CONVERGING && lanes[lane].next == in) present |= 1U << lane;
    }
    if (others_run && thread->turns_waited++ < CONVERGENCE_PATIENCE) {
        thread->state = THREAD_CONVERGING;
        return end_turn(thread, in);
    }
    EACH_LANE(lane, present) {
        lanes[lane].next = result(&lanes[lane], in, present);
        lanes[lane].turns_waited = 0;
        if (&lanes[lane] != thread) lanes[lane].state = THREAD_READY;
    }
    return in + 1;
}

// clang-format off
#define BARRIER_FORMS(opcode, more)                                                                \
    {opcode, "cta? sync" more, "u", barrier},                                                      \
    {opcode, "cta? sync|arrive" more, "uu", barrier},                                              \
    {opcode, "cta? red popc u32" more, "dup", barrier},                                            \
    {opcode, "cta? red popc u32" more, "duup", barrier},                                           \
    {opcode, "cta? red and|or pred" more, "dup", barrier},                                         \
    {opcode, "cta? red and|or pred" more, "duup", barrier}
// clang-format on

const struct form collective_forms[] = {
    BARRIER_FORMS("bar", ""),
    BARRIER_FORMS("barrier", " aligned?"),
    {"bar", "warp sync", "u", sync_warp},
    {"shfl", "sync up|down|bfly|idx b32", "d|auuu", shuffle},
    {"vote", "sync all|any|uni pred", "dpu", vote},
    {"vote", "sync ballot b32", "dpu", vote},
    {"match", "any sync b32|b64", "Dau", match_any},
    {"match", "all sync b32|b64", "D|au", match_all},
    {"redux", "sync add|min|max u32|s32", "dau", reduce},
    {"redux", "sync and|or|xor b32", "dau", reduce},
    {"elect", "sync", "D|u", elect},
    {"activemask", "b32", "d", active_mask},
    {0},
};
