#include "vgpu/isa/number.h"

#include <fenv.h>
#include <math.h>

// A .tf32 has the layout of an .f32, with the low bits unused.
static unsigned padding_of(enum type type) { return type == TYPE_TF32 ? 13 : 0; }
static uint64_t sign_of(enum type type) { return UINT64_C(1) << (lane_bits(type) - 1); }
static int bias_of(enum type type) { return (1 << (types[type].exponent_bits - 1)) - 1; }

// The first magnitude that is not finite. E4M3 has no infinity, and only this one NaN.
static uint64_t infinity_of(enum type type) {
    if (type == TYPE_E4M3X2) return sign_of(type) - 1;
    return ((UINT64_C(1) << types[type].exponent_bits) - 1) << types[type].fraction_bits;
}

static uint64_t magnitude_of(enum type type, uint64_t bits) {
    return (bits & (sign_of(type) - 1)) >> padding_of(type);
}

bool float_is_subnormal(enum type type, uint64_t bits) {
    uint64_t magnitude = magnitude_of(type, bits);
    return magnitude && !(magnitude >> types[type].fraction_bits);
}

double float_decode(enum type type, uint64_t bits) {
    if (type == TYPE_F64) return as_f64(bits);
    if (type == TYPE_F32) return as_f32(bits);
    int fraction_bits = types[type].fraction_bits;
    uint64_t magnitude = magnitude_of(type, bits);
    int exponent = (int)max_u64(magnitude >> fraction_bits, 1);
    uint64_t significand = magnitude - ((uint64_t)(exponent - 1) << fraction_bits);
    double value = ldexp((double)significand, exponent - bias_of(type) - fraction_bits);
    if (magnitude >= infinity_of(type))
        value = magnitude == infinity_of(type) && type != TYPE_E4M3X2 ? INFINITY : NAN;
    return bits & sign_of(type) ? -value : value;
}

static bool rounds_outward(enum rounding rounding, bool negative) {
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

// Rounds the value `significand` * 2^`exponent`.
static uint64_t round_to(enum type type, bool negative, uint64_t significand, int exponent,
                         enum rounding rounding) {
    uint64_t sign = negative ? sign_of(type) : 0;
    if (!significand) return sign;
    int fraction_bits = types[type].fraction_bits;
    int leading_zeros = __builtin_clzll(significand);
    int biased = exponent + 63 - leading_zeros + bias_of(type);
    int dropped = 63 - fraction_bits + (biased < 1 ? 1 - biased : 0);

    // The upper half keeps the result's bits, and the lower half those below its last place.
    unsigned __int128 split = (unsigned __int128)(significand << leading_zeros) << 64;
    split = dropped > 64 ? 1 : split >> dropped;
    uint64_t kept = split >> 64;
    uint64_t rest = split;
    const uint64_t half = UINT64_C(1) << 63;
    bool is_nearest = rounding == ROUND_NEAREST || rounding == ROUND_NEAREST_AWAY;
    if (is_nearest)
        kept += rest > half || (rest == half && (kept & 1 || rounding != ROUND_NEAREST));
    else
        kept += rest && rounds_outward(rounding, negative);

    // The hidden bit adds one to the exponent, as does a carry out of the fraction.
    uint64_t magnitude = ((uint64_t)(biased < 1 ? 0 : biased - 1) << fraction_bits) + kept;
    if (magnitude >= infinity_of(type))
        magnitude = infinity_of(type) - !(is_nearest || rounds_outward(rounding, negative));
    return sign | magnitude << padding_of(type);
}

uint64_t float_encode(enum type type, double value, enum rounding rounding) {
    if (type == TYPE_F64) return f64_bits(value);
    if (type == TYPE_F32 && rounding == ROUND_NEAREST) return f32_bits((float)value);
    bool negative = signbit(value);
    if (isnan(value)) return (sign_of(type) - 1) >> padding_of(type) << padding_of(type);
    if (isinf(value)) return (negative ? sign_of(type) : 0) | infinity_of(type) << padding_of(type);
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    return round_to(type, negative, (uint64_t)(fraction * 0x1p53), exponent - 53, rounding);
}

uint64_t float_from_integer(enum type type, bool negative, uint64_t magnitude,
                            enum rounding rounding) {
    return round_to(type, negative, magnitude, 0, rounding);
}

static uint64_t flush(enum type type, uint64_t bits, unsigned flags) {
    return flags & FLAG_FTZ && float_is_subnormal(type, bits) ? bits & sign_of(type) : bits;
}

double float_input(enum type type, uint64_t bits, unsigned flags) {
    return float_decode(type, flush(type, bits, flags));
}

uint64_t float_output(enum type type, double value, enum rounding rounding, unsigned flags) {
    if (flags & FLAG_SAT) value = value > 0 ? fmin(value, 1) : 0;
    if (flags & FLAG_RELU && value <= 0) value = 0;
    uint64_t bits = float_encode(type, value, rounding);
    if (flags & FLAG_SATFINITE && !isnan(value) && magnitude_of(type, bits) >= infinity_of(type))
        bits -= 1U << padding_of(type);
    return flush(type, bits, flags);
}

// The operation is in another file, so the compiler cannot move its arithmetic across these calls.
double float_compute(float_operation *operation, const double operands[3], enum rounding rounding) {
    static const int modes[] = {
        [ROUND_ZERO] = FE_TOWARDZERO, [ROUND_DOWN] = FE_DOWNWARD, [ROUND_UP] = FE_UPWARD};
    if (rounding == ROUND_NEAREST) return operation(operands[0], operands[1], operands[2]);
    fesetround(modes[rounding]);
    double value = operation(operands[0], operands[1], operands[2]);
    fesetround(FE_TONEAREST);
    return value;
}
