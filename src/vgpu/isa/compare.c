// Comparison and selection.
#include <math.h>

#include "vgpu/isa/isa.h"
#include "vgpu/isa/number.h"
#include "vgpu/machine/machine.h"

#define ORDER(a, b) (((a) < (b)) * LESS | ((a) == (b)) * EQUAL | ((a) > (b)) * GREATER)

static enum relation compare_floats(double a, double b) {
    return isunordered(a, b) ? UNORDERED : ORDER(a, b);
}

// Compares the lowest lane.
static bool holds(const struct instruction *in, enum type type, uint64_t a, uint64_t b) {
    unsigned unused = 64 - lane_bits(type);
    switch (types[type].kind) {
    case KIND_FLOAT:
        return in->comparison &
               compare_floats(float_input(type, a, in->flags), float_input(type, b, in->flags));
    case KIND_SIGNED: return in->comparison & ORDER((int64_t)(a << unused), (int64_t)(b << unused));
    default: return in->comparison & ORDER(a << unused, b << unused);
    }
}

static bool combine(const struct instruction *in, bool truth, uint64_t predicate) {
    switch (in->operation) {
    case OP_AND: return truth & predicate;
    case OP_OR: return truth | (predicate & 1);
    case OP_XOR: return truth ^ (predicate & 1);
    default: return truth;
    }
}

// The second predicate is the opposite of the first or, for a packed type, that of the upper lane.
static const struct instruction *set_predicates(struct thread *thread,
                                                const struct instruction *in) {
    enum type type = in->type[0];
    uint64_t a = source(thread, in, 2);
    uint64_t b = source(thread, in, 3);
    uint64_t predicate = source(thread, in, 4);
    bool first = holds(in, type, a, b);
    bool second = types[type].lanes > 1 ? holds(in, type, a >> 16, b >> 16) : !first;
    *destination(thread, in, 1) = combine(in, second, predicate);
    return result(thread, in, combine(in, first, predicate));
}

// Defines setp without a third source, for a type that C has.
#define SET_PREDICATES(name, convert, order)                                                       \
    static const struct instruction *name(struct thread *thread, const struct instruction *in) {   \
        bool truth = in->comparison &                                                              \
                     order(convert(source(thread, in, 2)), convert(source(thread, in, 3)));        \
        *destination(thread, in, 1) = !truth;                                                      \
        return result(thread, in, truth);                                                          \
    }

SET_PREDICATES(compare_s32, (int32_t), ORDER)
SET_PREDICATES(compare_u32, (uint32_t), ORDER)
SET_PREDICATES(compare_s64, (int64_t), ORDER)
SET_PREDICATES(compare_u64, (uint64_t), ORDER)
SET_PREDICATES(compare_f32, as_f32, compare_floats)
SET_PREDICATES(compare_f64, as_f64, compare_floats)

// Truth is 1.0 in a floating-point type and all ones in an integer, in each lane of the source.
static uint64_t truth_value(const struct instruction *in, uint64_t a, uint64_t b, uint64_t c) {
    unsigned lanes = types[in->type[1]].lanes;
    uint64_t truth = types[in->type[0]].kind == KIND_FLOAT
                         ? float_encode(in->type[0], 1, ROUND_NEAREST)
                         : zero_extend(UINT64_MAX, width(in) / lanes);
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < 16 * lanes; shift += 16)
        if (combine(in, holds(in, in->type[1], a >> shift, b >> shift), c))
            packed |= truth << shift;
    return packed;
}

static bool is_of_class(const struct instruction *in, uint64_t bits) {
    double value = float_decode(in->type[0], bits);
    switch (in->operation) {
    case OP_FINITE: return isfinite(value);
    case OP_INFINITE: return isinf(value);
    case OP_NUMBER: return !isnan(value);
    case OP_NOT_A_NUMBER: return isnan(value);
    case OP_NORMAL: return isfinite(value) && !float_is_subnormal(in->type[0], bits); // Zero too.
    default: return float_is_subnormal(in->type[0], bits);
    }
}

static bool is_not_negative(const struct instruction *in, uint64_t bits) {
    return in->type[1] == TYPE_S32 ? (int32_t)bits >= 0
                                   : float_input(TYPE_F32, bits, in->flags) >= 0;
}

COMPUTE(set, truth_value(in, a, b, c))
COMPUTE(test_class, is_of_class(in, a))
COMPUTE(select_by_predicate, c & 1 ? a : b)
COMPUTE(select_by_sign, is_not_negative(in, c) ? a : b)

#define SIGNED_ORDERS "eq|ne|lt|le|gt|ge"
#define UNSIGNED_ORDERS SIGNED_ORDERS "|lo|ls|hi|hs"
#define FLOAT_ORDERS SIGNED_ORDERS "|equ|neu|ltu|leu|gtu|geu|num|nan"
#define SCALARS BIT_TYPES "|" INTEGERS "|f32|f64"
#define TRUTHS "u16|s16|u32|s32|f32|" HALVES

// clang-format off
#define COMPARISONS(opcode, first, operands, run)                                                  \
    {opcode, first "eq|ne " BIT_TYPES, operands, run},                                             \
    {opcode, first SIGNED_ORDERS " s16|s32|s64", operands, run},                                   \
    {opcode, first UNSIGNED_ORDERS " u16|u32|u64", operands, run},                                 \
    {opcode, first FLOAT_ORDERS " ftz? f32|f64|" HALVES, operands, run}
// clang-format on

const struct form comparison_forms[] = {
    {"setp", SIGNED_ORDERS " s32", "P|aa", compare_s32},
    {"setp", SIGNED_ORDERS " s64", "P|aa", compare_s64},
    {"setp", UNSIGNED_ORDERS " u32", "P|aa", compare_u32},
    {"setp", UNSIGNED_ORDERS " u64", "P|aa", compare_u64},
    {"setp", "eq|ne b32", "P|aa", compare_u32},
    {"setp", "eq|ne b64", "P|aa", compare_u64},
    {"setp", FLOAT_ORDERS " f32", "P|aa", compare_f32},
    {"setp", FLOAT_ORDERS " f64", "P|aa", compare_f64},
    COMPARISONS("setp", "", "P|aa", set_predicates),
    COMPARISONS("setp", "and|or|xor ", "P|aap", set_predicates),
    COMPARISONS("set", TRUTHS " ", "dbb", set),
    COMPARISONS("set", TRUTHS " and|or|xor ", "dbbp", set),
    {"testp", "finite|infinite|number|notanumber|normal|subnormal f32|f64", "Pa", test_class},
    {"selp", SCALARS, "daap", select_by_predicate},
    {"slct", "ftz? " SCALARS " s32|f32", "daab", select_by_sign},
    {0},
};
