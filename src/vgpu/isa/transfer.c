// Moves, loads, stores, and addresses in the state spaces.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/access.h"
#include "vgpu/machine/memory.h"
#include "vgpu/machine/ordering.h"

// A .b128 register is two slots, and always a register.
static unsigned __int128 read_value(const struct thread *thread, const struct instruction *in,
                                    unsigned operand, unsigned bits) {
    if (bits < 128) return zero_extend(source(thread, in, operand), bits);
    const uint64_t *halves = &thread->registers[in->slot[operand]];
    return (unsigned __int128)halves[1] << 64 | halves[0];
}

static void write_value(struct thread *thread, const struct instruction *in, unsigned operand,
                        unsigned __int128 value) {
    uint64_t *halves = destination(thread, in, operand);
    halves[0] = width(in) < 64 ? extend(value, in->type[0]) : (uint64_t)value;
    if (width(in) == 128) halves[1] = value >> 64;
}

// The operands from number 1, of `bits` each, with the first lowest.
static unsigned __int128 gather(const struct thread *thread, const struct instruction *in,
                                unsigned bits) {
    unsigned __int128 value = 0;
    for (unsigned i = 0; i < in->vector; i++)
        value |= read_value(thread, in, 1 + i, bits) << i * bits;
    return value;
}

static const struct instruction *pack(struct thread *thread, const struct instruction *in) {
    write_value(thread, in, 0, gather(thread, in, width(in) / in->vector));
    return in + 1;
}

static const struct instruction *unpack(struct thread *thread, const struct instruction *in) {
    unsigned __int128 value = read_value(thread, in, in->vector, width(in));
    unsigned bits = width(in) / in->vector;
    if (in->vector == 1)
        write_value(thread, in, 0, value);
    else
        for (unsigned i = 0; i < in->vector; i++) *destination(thread, in, i) = value >> i * bits;
    return in + 1;
}

// Memory orders each 8 bytes of a wider access on their own.
static unsigned __int128 read_weakly(struct thread *thread, uint64_t address, const void *bytes,
                                     unsigned size) {
    unsigned __int128 newest = read_memory(bytes, size);
    if (space_of(address) == SPACE_LOCAL) return newest;
    unsigned __int128 upper = size > 8 ? value_seen(thread, address + 8, 8, newest >> 64) : 0;
    return upper << 64 | value_seen(thread, address, min_u64(size, 8), newest);
}

static ALWAYS_INLINE void write_weakly(struct thread *thread, uint64_t address, void *bytes,
                                       unsigned size, uint64_t value) {
    if (space_of(address) != SPACE_LOCAL) {
        uint64_t old = read_memory(bytes, size);
        if (is_contested(thread, address) && overtakes(thread, address, size, old, value)) return;
        note_store(thread, address, size, old, value, false);
    }
    write_memory(bytes, size, value);
}

static const struct instruction *load(struct thread *thread, const struct instruction *in) {
    unsigned size = in->vector * width(in) / 8;
    uint64_t address = generic_address(thread, in, in->vector);
    unsigned __int128 value =
        read_weakly(thread, address, locate(thread, in, address, size, READ), size);
    for (unsigned i = 0; i < in->vector; i++) write_value(thread, in, i, value >> i * width(in));
    if (in->flags & FLAG_ACQUIRE) acquire(thread, scope_of(in));
    if (in->flags & FLAG_SYNCHRONIZING)
        return note_poll(thread, in, address, min_u64(size, sizeof(uint64_t)), value);
    return after_access(thread, in, address, READ);
}

static const struct instruction *store(struct thread *thread, const struct instruction *in) {
    unsigned size = in->vector * width(in) / 8;
    uint64_t address = generic_address(thread, in, 0);
    unsigned char *bytes = locate(thread, in, address, size, WRITE);
    if (address == thread->last_read && pause_at(thread, in)) return end_turn(thread, in);
    if (in->flags & FLAG_RELEASE) release(thread, scope_of(in));
    unsigned __int128 value = gather(thread, in, width(in));
    write_weakly(thread, address, bytes, min_u64(size, 8), value);
    if (size > 8) write_weakly(thread, address + 8, bytes + 8, 8, value >> 64);
    return in->flags & FLAG_SYNCHRONIZING ? after_signal(thread, in, address)
                                          : after_access(thread, in, address, WRITE);
}

// Defines the plain load and store of one integer, which leave what is unusual to the two above.
#define SCALAR_ACCESSES(name, type)                                                                \
    static const struct instruction *load_##name(struct thread *thread,                            \
                                                 const struct instruction *in) {                   \
        uint64_t address = generic_address(thread, in, 1);                                         \
        const unsigned char *bytes = locate_quickly(thread, in, address, sizeof(type), READ);      \
        if (unlikely(!bytes)) return load(thread, in);                                             \
        uint64_t value = read_memory(bytes, sizeof(type));                                         \
        if (space_of(address) != SPACE_LOCAL && is_contested(thread, address))                     \
            value = value_seen(thread, address, sizeof(type), value);                              \
        *destination(thread, in, 0) = (type)value;                                                 \
        return after_access(thread, in, address, READ);                                            \
    }                                                                                              \
    static const struct instruction *store_##name(struct thread *thread,                           \
                                                  const struct instruction *in) {                  \
        uint64_t address = generic_address(thread, in, 0);                                         \
        unsigned char *bytes = locate_quickly(thread, in, address, sizeof(type), WRITE);           \
        if (unlikely(!bytes)) return store(thread, in);                                            \
        if (address == thread->last_read && pause_at(thread, in)) return end_turn(thread, in);     \
        write_weakly(thread, address, bytes, sizeof(type), source(thread, in, 1));                 \
        return after_access(thread, in, address, WRITE);                                           \
    }

SCALAR_ACCESSES(u8, uint8_t)
SCALAR_ACCESSES(u32, uint32_t)
SCALAR_ACCESSES(s32, int32_t)
SCALAR_ACCESSES(u64, uint64_t)

const struct instruction *run_wide_address(struct thread *thread, const struct instruction *in) {
    uint64_t address = generic_address(thread, in, 1);
    if (space_of(address) != SPACE_GLOBAL)
        fault(thread, in, FAULT_ADDRESS, "an access of 32 bytes at %#lx, outside global memory",
              address);
    locate(thread, in, address, 32, READ);
    return result(thread, in, address);
}

static const struct instruction *do_nothing(UNUSED struct thread *thread,
                                            const struct instruction *in) {
    return in + 1;
}

static bool is_constant(uint64_t address) {
    struct allocation *allocation = memory_find(address, 1);
    bool found = allocation && allocation->use == USE_CONSTANT;
    memory_drop(allocation);
    return found;
}

static const struct instruction *move_pair(struct thread *thread, const struct instruction *in) {
    uint64_t second = source(thread, in, 3);
    *destination(thread, in, 0) = source(thread, in, 2);
    *destination(thread, in, 1) = second;
    return in + 1;
}

COMPUTE(move, a)
COMPUTE(is_in_constants, is_constant(a))
COMPUTE(to_generic, a + thread->windows[in->space])
COMPUTE(from_generic, a - thread->windows[in->space])
COMPUTE(is_in_space, space_of(a) == in->space)

#define SPACES "global|" SHARED "|local|param|param::entry|param::func"
#define READ_SPACES "const|" SPACES
#define STORED_TYPES "b8|u8|s8|b128|f32|f64|" BIT_TYPES "|" INTEGERS
#define HINTS                                                                                      \
    "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate? "        \
    "L2::64B|L2::128B|L2::256B? "

// clang-format off
#define SCALAR_FORMS(name, types)                                                                  \
    {"ld", READ_SPACES "? nc? " types, "dm", load_##name},                                         \
    {"st", SPACES "? " types, "ma", store_##name}
// clang-format on

const struct form transfer_forms[] = {
    {"mov", "pred|f32|f64|" BIT_TYPES "|" INTEGERS, "da", move},
    {"mov", "v2 f32|f64|" BIT_TYPES "|" INTEGERS, "Vv", move_pair},
    {"mov", "b128", "da", pack},
    {"mov", "b128|" BIT_TYPES, "dx", pack},
    {"mov", "b128|" BIT_TYPES, "Xa", unpack},
    SCALAR_FORMS(u8, "b8|u8"),
    SCALAR_FORMS(u32, "b32|u32|f32"),
    SCALAR_FORMS(s32, "s32"),
    SCALAR_FORMS(u64, "b64|u64|s64|f64"),
    {"ld",
     "weak|volatile|relaxed|acquire? mmio? " SCOPES "? " READ_SPACES "? ca|cg|cs|lu|cv? nc? " HINTS
     "v2|v4|v8? " STORED_TYPES,
     "Vm", load},
    {"ldu", "global? v2|v4? " STORED_TYPES, "Vm", load},
    {"st",
     "weak|volatile|relaxed|release? mmio? " SCOPES "? " SPACES "? wb|cg|cs|wt? " HINTS
     "v2|v4|v8? " STORED_TYPES,
     "mv", store},
    {"cvta", READ_SPACES " u64", "da", to_generic},
    {"cvta", "to " READ_SPACES " u64", "da", from_generic},
    {"isspacep", "global|local|" SHARED, "Pa", is_in_space},
    {"isspacep", "const", "Pa", is_in_constants},
    {"prefetch", "global|local? L1|L2|L2::evict_last|L2::evict_normal", "m", do_nothing},
    {"prefetchu", "L1", "m", do_nothing},
    {0},
};
