// Integer arithmetic. Sums and low products do not depend on the width, since no reader trusts the
// bits above its type.
#include "vgpu/isa/isa.h"
#include "vgpu/machine/machine.h"

// Holds every value of every integer type, and the sum of two.
typedef __int128 wide;

static wide value_of(uint64_t bits, enum type type) {
    return types[type].kind == KIND_SIGNED ? (wide)sign_extend(bits, lane_bits(type))
                                           : (wide)zero_extend(bits, lane_bits(type));
}

static uint64_t saturate_s32(wide value) {
    return value > INT32_MAX   ? INT32_MAX
           : value < INT32_MIN ? (uint64_t)INT32_MIN
                               : (uint64_t)value;
}

static wide as_s32(uint64_t bits) { return value_of(bits, TYPE_S32); }

// The half of the product that .hi or .lo names.
static uint64_t product_half(const struct instruction *in, uint64_t a, uint64_t b) {
    if (!(in->flags & FLAG_HIGH)) return a * b;
    return (unsigned __int128)value_of(a, in->type[0]) * value_of(b, in->type[0]) >> width(in);
}

static uint64_t product_24(const struct instruction *in, uint64_t a, uint64_t b) {
    uint64_t product = is_signed(in) ? (uint64_t)(sign_extend(a, 24) * sign_extend(b, 24))
                                     : zero_extend(a, 24) * zero_extend(b, 24);
    return in->flags & FLAG_HIGH ? product >> 16 : product;
}

// The manual leaves division by zero unspecified, and it does not trap.
static uint64_t divide_or_rest(const struct instruction *in, uint64_t a, uint64_t b,
                               bool wants_rest) {
    a = extend(a, in->type[0]);
    b = extend(b, in->type[0]);
    if (!b) return UINT64_MAX;
    if (!is_signed(in)) return wants_rest ? a % b : a / b;
    if (b == UINT64_MAX) return wants_rest ? 0 : -a;
    return wants_rest ? (int64_t)a % (int64_t)b : (int64_t)a / (int64_t)b;
}

static uint64_t extreme(const struct instruction *in, uint64_t a, uint64_t b, bool wants_greater) {
    enum type type = in->type[0];
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < width(in); shift += lane_bits(type)) {
        wide x = value_of(a >> shift, type);
        wide y = value_of(b >> shift, type);
        wide chosen = (x > y) == wants_greater ? x : y;
        if (in->flags & FLAG_RELU && chosen < 0) chosen = 0;
        packed |= zero_extend(chosen, lane_bits(type)) << shift;
    }
    return packed;
}

static uint64_t distance(const struct instruction *in, uint64_t a, uint64_t b) {
    return value_of(a, in->type[0]) < value_of(b, in->type[0]) ? b - a : a - b;
}

static int64_t element(uint64_t packed, unsigned index, unsigned bits, enum type type) {
    uint64_t value = zero_extend(packed >> index * bits, bits);
    return type == TYPE_S32 ? sign_extend(value, bits) : (int64_t)value;
}

// Of `count` elements of a with as many bytes of b.
static uint64_t dot_product(const struct instruction *in, uint64_t a, uint64_t b, unsigned count) {
    if (in->flags & FLAG_HIGH) b >>= 16;
    uint64_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += element(a, i, 32 / count, in->type[0]) * element(b, i, 8, in->type[1]);
    return sum;
}

// a + b + carry or, with a `sign` of -1, a - b - carry. Sets the thread's carry under .cc.
static uint64_t chain(struct thread *thread, const struct instruction *in, uint64_t a, uint64_t b,
                      bool carry, int sign) {
    wide sum = zero_extend(a, width(in)) + sign * ((wide)zero_extend(b, width(in)) + carry);
    if (in->flags & FLAG_CARRY_OUT) thread->carry = sum >> width(in) != 0;
    return sum;
}

COMPUTE(add, a + b)
COMPUTE(add_saturating, saturate_s32(as_s32(a) + as_s32(b)))
COMPUTE(add_pairs, (uint16_t)(a + b) | ((a >> 16) + (b >> 16)) << 16)
COMPUTE(subtract, a - b)
COMPUTE(subtract_saturating, saturate_s32(as_s32(a) - as_s32(b)))
COMPUTE(multiply, (a * b))
COMPUTE(multiply_high, product_half(in, a, b))
COMPUTE(multiply_wide, extend(a, in->type[0]) * extend(b, in->type[0]))
COMPUTE(multiply_add, (a * b) + c)
COMPUTE(multiply_add_high, product_half(in, a, b) + c)
COMPUTE(multiply_add_saturating, saturate_s32(as_s32(product_half(in, a, b)) + as_s32(c)))
COMPUTE(multiply_add_wide, extend(a, in->type[0]) * extend(b, in->type[0]) + c)
COMPUTE(multiply_24, product_24(in, a, b))
COMPUTE(multiply_add_24, product_24(in, a, b) + c)
COMPUTE(multiply_add_24_saturating, saturate_s32(as_s32(product_24(in, a, b)) + as_s32(c)))
COMPUTE(quotient, divide_or_rest(in, a, b, false))
COMPUTE(rest, divide_or_rest(in, a, b, true))
COMPUTE(negate, -a)
COMPUTE(absolute, distance(in, a, 0))
COMPUTE(add_distance, distance(in, a, b) + c)
COMPUTE(minimum, extreme(in, a, b, false))
COMPUTE(maximum, extreme(in, a, b, true))
COMPUTE(dot_4, dot_product(in, a, b, 4) + c)
COMPUTE(dot_2, dot_product(in, a, b, 2) + c)
COMPUTE(add_first, chain(thread, in, a, b, false, 1))
COMPUTE(add_next, chain(thread, in, a, b, thread->carry, 1))
COMPUTE(subtract_first, chain(thread, in, a, b, false, -1))
COMPUTE(subtract_next, chain(thread, in, a, b, thread->carry, -1))
COMPUTE(multiply_add_first, chain(thread, in, product_half(in, a, b), c, false, 1))
COMPUTE(multiply_add_next, chain(thread, in, product_half(in, a, b), c, thread->carry, 1))

#define WORDS "u32|u64|s32|s64"

// The two video instructions with which GCC adds three numbers.
COMPUTE(add_three, a + b + c)
COMPUTE(add_difference, a - b + c)

const struct form integer_forms[] = {
    {"vadd", "u32|s32 u32|s32 u32|s32 add", "daaa", add_three},
    {"vsub", "u32|s32 u32|s32 u32|s32 add", "daaa", add_difference},
    {"add", INTEGERS, "daa", add},
    {"add", "sat s32", "daa", add_saturating},
    {"add", "u16x2|s16x2", "daa", add_pairs},
    {"sub", INTEGERS, "daa", subtract},
    {"sub", "sat s32", "daa", subtract_saturating},
    {"mul", "lo " INTEGERS, "daa", multiply},
    {"mul", "hi " INTEGERS, "daa", multiply_high},
    {"mul", "wide u16|u32|s16|s32", "Waa", multiply_wide},
    {"mad", "lo " INTEGERS, "daaa", multiply_add},
    {"mad", "hi " INTEGERS, "daaa", multiply_add_high},
    {"mad", "hi sat s32", "daaa", multiply_add_saturating},
    {"mad", "wide u16|u32|s16|s32", "Waaw", multiply_add_wide},
    {"mul24", "lo|hi u32|s32", "daa", multiply_24},
    {"mad24", "lo|hi u32|s32", "daaa", multiply_add_24},
    {"mad24", "hi sat s32", "daaa", multiply_add_24_saturating},
    {"div", INTEGERS, "daa", quotient},
    {"rem", INTEGERS, "daa", rest},
    {"neg", "s16|s32|s64", "da", negate},
    {"abs", "s16|s32|s64", "da", absolute},
    {"sad", INTEGERS, "daaa", add_distance},
    {"min", "relu? u16x2|s16x2|" INTEGERS, "daa", minimum},
    {"max", "relu? u16x2|s16x2|" INTEGERS, "daa", maximum},
    {"dp4a", "u32|s32 u32|s32", "daba", dot_4},
    {"dp2a", "lo|hi u32|s32 u32|s32", "daba", dot_2},
    {"add", "cc " WORDS, "daa", add_first},
    {"addc", "cc? " WORDS, "daa", add_next},
    {"sub", "cc " WORDS, "daa", subtract_first},
    {"subc", "cc? " WORDS, "daa", subtract_next},
    {"mad", "lo|hi cc " WORDS, "daaa", multiply_add_first},
    {"madc", "lo|hi cc? " WORDS, "daaa", multiply_add_next},
    {0},
};
