// Atomic operations and fences. They are the host's, since kernels on other streams run at once.
#include <math.h>
#include <pthread.h>

#include "vgpu/isa/isa.h"
#include "vgpu/isa/number.h"
#include "vgpu/machine/access.h"
#include "vgpu/machine/ordering.h"

static uint64_t float_sum(const struct instruction *in, uint64_t a, uint64_t b, unsigned flags) {
    enum type type = in->type[0];
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < width(in); shift += lane_bits(type)) {
        double sum = float_input(type, a >> shift, flags) + float_input(type, b >> shift, flags);
        packed |= float_output(type, sum, ROUND_NEAREST, flags) << shift;
    }
    return packed;
}

// `b` and `c` are the instruction's sources; all three values are extended.
static uint64_t updated(const struct instruction *in, enum space space, uint64_t old, uint64_t b,
                        uint64_t c) {
    bool is_less = is_signed(in) ? (int64_t)old < (int64_t)b : old < b;
    switch (in->operation) {
    case OP_AND: return old & b;
    case OP_OR: return old | b;
    case OP_XOR: return old ^ b;
    case OP_EXCH: return b;
    case OP_CAS: return old == b ? c : old;
    case OP_INC: return is_less ? old + 1 : 0;
    case OP_DEC: return !old || old > b ? b : old - 1;
    case OP_MIN: return is_less ? old : b;
    case OP_MAX: return is_less ? b : old;
    default:
        if (types[in->type[0]].kind != KIND_FLOAT) return old + b;
        return float_sum(in, old, b,
                         in->type[0] == TYPE_F32 && space == SPACE_GLOBAL ? FLAG_FTZ : 0);
    }
}

static bool replace(void *bytes, unsigned size, uint64_t old, uint64_t new) {
    switch (size) {
    case 2: return cas_seq_cst((_Atomic uint16_t *)bytes, &(uint16_t){old}, new);
    case 4: return cas_seq_cst((_Atomic uint32_t *)bytes, &(uint32_t){old}, new);
    default: return cas_seq_cst((_Atomic uint64_t *)bytes, &old, new);
    }
}

// The address is operand `first`, and the sources follow it. One before it takes the old value.
static const struct instruction *update(struct thread *thread, const struct instruction *in,
                                        unsigned first) {
    enum type type = in->type[0];
    unsigned size = width(in) / 8;
    uint64_t address = generic_address(thread, in, first);
    void *bytes = locate(thread, in, address, size, WRITE);
    if (space_of(address) == SPACE_LOCAL)
        fault(thread, in, FAULT_INSTRUCTION,
              "atomic operation at %#lx: hardware has none on a thread's stack", address);
    uint64_t b = extend(source(thread, in, first + 1), type);
    uint64_t c = source(thread, in, first + 2);
    uint64_t old;
    uint64_t new;
    if (in->flags & FLAG_RELEASE) release(thread, scope_of(in));
    do {
        old = read_memory(bytes, size);
        new = zero_extend(updated(in, space_of(address), extend(old, type), b, c), width(in));
    } while (!replace(bytes, size, old, new));
    if (first) *destination(thread, in, 0) = old;
    if (in->flags & FLAG_ACQUIRE) acquire(thread, scope_of(in));
    if (new == old) {
        note_newest_seen(thread, address, size);
        return note_poll(thread, in, address, size, old);
    }
    note_store(thread, address, size, old, new, true);
    return after_signal(thread, in, address);
}

static const struct instruction *atom(struct thread *thread, const struct instruction *in) {
    return update(thread, in, 1);
}

static const struct instruction *reduce(struct thread *thread, const struct instruction *in) {
    return update(thread, in, 0);
}

// Atomic with respect to every kernel, though not to the host.
static const struct instruction *atom_128(struct thread *thread, const struct instruction *in) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    enum { SIZE = 16 };
    uint64_t address = generic_address(thread, in, 1);
    void *bytes = locate(thread, in, address, SIZE, WRITE);
    uint64_t old[2];
    pthread_mutex_lock(&lock);
    memcpy(old, bytes, SIZE);
    if (in->operation == OP_EXCH || !memcmp(old, destination(thread, in, 2), SIZE))
        memcpy(bytes, destination(thread, in, in->operand_count - 1), SIZE);
    pthread_mutex_unlock(&lock);
    memcpy(destination(thread, in, 0), old, SIZE);
    if (in->flags & FLAG_RELEASE) release(thread, scope_of(in));
    if (in->flags & FLAG_ACQUIRE) acquire(thread, scope_of(in));
    for (unsigned half = 0; half < 2; half++) {
        uint64_t new = read_memory((uint64_t *)bytes + half, sizeof new);
        note_store(thread, address + half * sizeof new, sizeof new, new, new, true);
    }
    return after_access(thread, in, address, WRITE);
}

static const struct instruction *fence(struct thread *thread, const struct instruction *in) {
    unsigned named = in->flags & (FLAG_ACQUIRE | FLAG_RELEASE); // With neither, it is both.
    if (named != FLAG_ACQUIRE) release(thread, scope_of(in));
    if (named != FLAG_RELEASE) acquire(thread, scope_of(in));
    fence_seq_cst();
    return pause_at(thread, in) ? end_turn(thread, in + 1) : in + 1;
}

#define ORDERED "relaxed|acquire|release|acq_rel? " SCOPES "? global|" SHARED "? "

// clang-format off
#define UPDATES(opcode, operands, run)                                                             \
    {opcode, ORDERED "and|or|xor b32|b64", operands, run},                                         \
    {opcode, ORDERED "add|min|max u32|u64|s32|s64", operands, run},                                \
    {opcode, ORDERED "inc|dec u32", operands, run},                                                \
    {opcode, ORDERED "add f32|f64", operands, run},                                                \
    {opcode, ORDERED "add noftz " HALVES, operands, run}
// clang-format on

const struct form atomic_forms[] = {
    UPDATES("atom", "dma", atom),
    UPDATES("red", "ma", reduce),
    {"atom", ORDERED "exch b32|b64", "dma", atom},
    {"atom", ORDERED "cas " BIT_TYPES, "dmaa", atom},
    {"atom", ORDERED "exch b128", "dma", atom_128},
    {"atom", ORDERED "cas b128", "dmaa", atom_128},
    {"fence", "sc|acq_rel|acquire|release? " SCOPES, "", fence},
    {"membar", "cta|gl|sys", "", fence},
    {0},
};
