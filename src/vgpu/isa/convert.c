// Conversions between numeric types. The first type is that of the result.
#include <math.h>

#include "vgpu/isa/isa.h"
#include "vgpu/isa/number.h"
#include "vgpu/machine/machine.h"

static uint64_t largest(enum type type) {
    return zero_extend(UINT64_MAX, types[type].bits - (types[type].kind == KIND_SIGNED));
}

static uint64_t smallest(enum type type) {
    return types[type].kind == KIND_SIGNED ? ~largest(type) : 0;
}

static bool is_negative(uint64_t extended, enum type type) {
    return types[type].kind == KIND_SIGNED && (int64_t)extended < 0;
}

static uint64_t saturated(const struct instruction *in, uint64_t a) {
    a = extend(a, in->type[1]);
    if (!is_negative(a, in->type[1])) return min_u64(a, largest(in->type[0]));
    return is_signed(in) ? max_u64(a, smallest(in->type[0])) : 0;
}

// In a conversion, .ftz concerns only what is of single precision.
static unsigned flags_for(const struct instruction *in, enum type type) {
    return type == TYPE_F32 ? in->flags : in->flags & ~FLAG_FTZ;
}

static double input(const struct instruction *in, uint64_t bits) {
    double value = float_input(in->type[1], bits, flags_for(in, in->type[1]));
    if (!(in->flags & FLAG_INTEGRAL)) return value;
    switch (in->rounding) {
    case ROUND_ZERO: return trunc(value);
    case ROUND_DOWN: return floor(value);
    case ROUND_UP: return ceil(value);
    default: return nearbyint(value);
    }
}

static uint64_t output(const struct instruction *in, double value) {
    return float_output(in->type[0], value, in->rounding, flags_for(in, in->type[0]));
}

static uint64_t integer_from_float(const struct instruction *in, uint64_t a) {
    enum type type = in->type[0];
    double value = input(in, a);
    if (isnan(value)) {
        bool is_wide = in->type[1] == TYPE_F64 || width(in) == 64;
        return is_wide ? extend(UINT64_C(1) << (width(in) - 1), type) : 0;
    }
    if (value >= (double)largest(type)) return largest(type);
    if (value <= (double)(int64_t)smallest(type)) return smallest(type);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t float_from_int(const struct instruction *in, uint64_t a) {
    a = extend(a, in->type[1]);
    bool negative = is_negative(a, in->type[1]);
    if (in->flags & FLAG_SAT) return output(in, a && !negative);
    return float_from_integer(in->type[0], negative, negative ? -a : a, in->rounding);
}

static uint64_t pair(const struct instruction *in, uint64_t upper, uint64_t lower) {
    return output(in, input(in, upper)) << lane_bits(in->type[0]) | output(in, input(in, lower));
}

COMPUTE(resize, extend(extend(a, in->type[1]), in->type[0]))
COMPUTE(resize_saturating, saturated(in, a))
COMPUTE(to_integer, integer_from_float(in, a))
COMPUTE(to_float, float_from_int(in, a))
COMPUTE(reformat, output(in, input(in, a)))
COMPUTE(pack_pair, pair(in, a, b))
COMPUTE(reformat_pair, pair(in, a >> lane_bits(in->type[1]), a))
COMPUTE(f64_from_s32, f64_bits((int32_t)a))
COMPUTE(f32_from_s32, f32_bits((float)(int32_t)a))
COMPUTE(f64_from_f32, f64_bits(as_f32(a)))
COMPUTE(f32_from_f64, f32_bits((float)as_f64(a)))

#define ANY_INTEGER "u8|s8|" INTEGERS
#define ANY_FLOAT "f16|bf16|f32|f64"
#define TO_INTEGRAL "rni|rzi|rmi|rpi"

const struct form conversion_forms[] = {
    {"cvt", "rn f64 s32", "db", f64_from_s32},
    {"cvt", "rn f32 s32", "db", f32_from_s32},
    {"cvt", "f64 f32", "db", f64_from_f32},
    {"cvt", "rn f32 f64", "db", f32_from_f64},
    {"cvt", ANY_INTEGER " " ANY_INTEGER, "db", resize},
    {"cvt", "sat " ANY_INTEGER " " ANY_INTEGER, "db", resize_saturating},
    {"cvt", TO_INTEGRAL " ftz? sat? " ANY_INTEGER " " ANY_FLOAT, "db", to_integer},
    {"cvt", ROUNDINGS " ftz? sat? " ANY_FLOAT " " ANY_INTEGER, "db", to_float},
    {"cvt", ROUNDINGS "|" TO_INTEGRAL "? ftz? sat? " ANY_FLOAT " " ANY_FLOAT, "db", reformat},
    {"cvt", "rn|rz|rna relu? satfinite? f16|bf16|tf32 f32", "db", reformat},
    {"cvt", "rn|rz relu? satfinite? f16x2|bf16x2 f32", "dbb", pack_pair},
    {"cvt", "rn satfinite relu? e4m3x2|e5m2x2 f32", "dbb", pack_pair},
    {"cvt", "rn satfinite relu? e4m3x2|e5m2x2 f16x2", "db", reformat_pair},
    {"cvt", "rn relu? f16x2 e4m3x2|e5m2x2", "db", reformat_pair},
    {0},
};
