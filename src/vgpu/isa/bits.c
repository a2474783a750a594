// Logic, shifts and bit fields.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/machine.h"

static uint64_t low_ones(unsigned count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static uint64_t shifted_right(const struct instruction *in, uint64_t a, uint32_t amount) {
    if (is_signed(in)) return sign_extend(a, width(in)) >> min_u64(amount, 63);
    return amount < 64 ? zero_extend(a, width(in)) >> amount : 0;
}

// A position or a count under .clamp or .wrap.
static unsigned limited(const struct instruction *in, uint32_t amount) {
    return in->flags & FLAG_CLAMP ? min_u64(amount, 32) : amount % 32;
}

static uint64_t funnel(const struct instruction *in, uint32_t low, uint64_t high, uint32_t amount) {
    uint64_t both = high << 32 | low;
    return in->operation == OP_LEFT ? both << limited(in, amount) >> 32
                                    : both >> limited(in, amount);
}

static unsigned significant_bits(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

static uint64_t highest_bit(const struct instruction *in, uint64_t a) {
    a = extend(a, in->type[0]);
    unsigned count = significant_bits(is_signed(in) && (int64_t)a < 0 ? ~a : a);
    if (!count) return UINT32_MAX;
    return in->flags & FLAG_SHIFT_AMOUNT ? width(in) - count : count - 1;
}

static uint64_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
    if (!offset) return base < 32 && mask >> base & 1 ? base : UINT32_MAX;
    int step = offset > 0 ? 1 : -1;
    for (uint32_t position = base; position < 32; position += step) {
        if (mask >> position & 1) offset -= step;
        if (!offset) return position;
    }
    return UINT32_MAX;
}

static uint64_t reversed(uint64_t a, unsigned bits) {
    uint64_t value = 0;
    for (unsigned i = 0; i < bits; i++) value = value << 1 | (a >> i & 1);
    return value;
}

// Bits beyond the top of `a` read as its extension, as does the part above the field.
static uint64_t field(const struct instruction *in, uint64_t a, uint8_t position, uint8_t length) {
    if (!length) return 0;
    uint64_t value = shifted_right(in, a, position);
    unsigned bits = min_u64(length, 64);
    return is_signed(in) ? (uint64_t)sign_extend(value, bits) : zero_extend(value, bits);
}

static uint64_t with_field(uint64_t a, uint64_t b, uint8_t position, uint8_t length) {
    if (position >= 64) return b;
    uint64_t mask = low_ones(length) << position;
    return (b & ~mask) | (a << position & mask);
}

static uint64_t by_truth_table(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t value = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1) value |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return value;
}

// Which of the eight source bytes goes to byte `i`; with 8 added, only its sign does.
static unsigned byte_selector(enum operation mode, unsigned control, unsigned i) {
    unsigned n = control % 4;
    switch (mode) {
    case OP_F4E: return n + i;
    case OP_B4E: return (n - i) % 8;
    case OP_RC8: return n;
    case OP_ECL: return max_u64(i, n);
    case OP_ECR: return min_u64(i, n);
    case OP_RC16: return 2 * (n % 2) + i % 2;
    default: return control >> 4 * i & 15;
    }
}

static uint64_t permuted(const struct instruction *in, uint32_t low, uint64_t high,
                         unsigned control) {
    uint64_t value = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = byte_selector(in->operation, control, i);
        uint8_t byte = (high << 32 | low) >> 8 * (selector % 8);
        if (selector & 8) byte = byte & 0x80 ? 0xff : 0;
        value |= (uint64_t)byte << 8 * i;
    }
    return value;
}

COMPUTE(bit_and, (a & b))
COMPUTE(bit_or, a | b)
COMPUTE(bit_xor, a ^ b)
COMPUTE(bit_not, ~a)
COMPUTE(logical_not, !zero_extend(a, width(in)))
COMPUTE(look_up, by_truth_table(a, b, c, source(thread, in, 4)))
COMPUTE(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
COMPUTE(shift_right, shifted_right(in, a, b))
COMPUTE(funnel_shift, funnel(in, a, b, c))
COMPUTE(count_ones, __builtin_popcountll(zero_extend(a, width(in))))
COMPUTE(count_leading_zeros, width(in) - significant_bits(zero_extend(a, width(in))))
COMPUTE(find_highest, highest_bit(in, a))
COMPUTE(find_nth, nth_set_bit(a, b, (int32_t)c))
COMPUTE(reverse, reversed(a, width(in)))
COMPUTE(extract_field, field(in, a, b, c))
COMPUTE(insert_field, with_field(a, b, c, source(thread, in, 4)))
COMPUTE(extend_field, field(in, a, 0, limited(in, b)))
COMPUTE(make_mask, low_ones(limited(in, b)) << limited(in, a))
COMPUTE(permute, permuted(in, a, b, c))

const struct form bit_forms[] = {
    {"and", "pred|" BIT_TYPES, "daa", bit_and},
    {"or", "pred|" BIT_TYPES, "daa", bit_or},
    {"xor", "pred|" BIT_TYPES, "daa", bit_xor},
    {"not", "pred|" BIT_TYPES, "da", bit_not},
    {"cnot", BIT_TYPES, "da", logical_not},
    {"lop3", "b32", "daaau", look_up},
    {"shl", BIT_TYPES, "dau", shift_left},
    {"shr", BIT_TYPES "|" INTEGERS, "dau", shift_right},
    {"shf", "l|r clamp|wrap b32", "daau", funnel_shift},
    {"popc", "b32|b64", "Da", count_ones},
    {"clz", "b32|b64", "Da", count_leading_zeros},
    {"bfind", "shiftamt? u32|u64|s32|s64", "Da", find_highest},
    {"fns", "b32", "daaa", find_nth},
    {"brev", "b32|b64", "da", reverse},
    {"bfe", "u32|u64|s32|s64", "dauu", extract_field},
    {"bfi", "b32|b64", "daauu", insert_field},
    {"szext", "clamp|wrap u32|s32", "dau", extend_field},
    {"bmsk", "clamp|wrap b32", "daa", make_mask},
    {"prmt", "b32 f4e|b4e|rc8|ecl|ecr|rc16?", "daaa", permute},
    {0},
};
