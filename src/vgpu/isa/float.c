// Floating-point arithmetic. Narrow types are computed in double precision and rounded again,
// which gives the correctly rounded result: a directed rounding may be repeated, and to the nearest
// 53 bits are more than twice 24. Only fma needs more care. Approximate forms are exact here.
#include <math.h>

#include "vgpu/isa/isa.h"
#include "vgpu/isa/number.h"
#include "vgpu/machine/machine.h"

static const struct instruction *apply(struct thread *thread, const struct instruction *in,
                                       float_operation *operation) {
    enum type type = in->type[0];
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < width(in); shift += lane_bits(type)) {
        double operands[3] = {0};
        for (unsigned i = 1; i < in->operand_count; i++)
            operands[i - 1] = float_input(type, source(thread, in, i) >> shift, in->flags);
        double value = float_compute(operation, operands, in->rounding);
        packed |= float_output(type, value, in->rounding, in->flags) << shift;
    }
    return result(thread, in, packed);
}

// Defines a handler for all types, roundings and flags.
#define GENERAL(name, expression)                                                                  \
    static double name##_of(UNUSED double a, UNUSED double b, UNUSED double c) {                   \
        return (expression);                                                                       \
    }                                                                                              \
    static const struct instruction *name(struct thread *thread, const struct instruction *in) {   \
        return apply(thread, in, name##_of);                                                       \
    }

// The product of narrow values is exact. Rounding the sum to an odd last bit keeps the knowledge
// that it was inexact for the second rounding.
static double fma_to_odd(double a, double b, double c) {
    double product = a * b;
    double sum = product + c;
    double c_in_sum = sum - product;
    double error = (product - (sum - c_in_sum)) + (c - c_in_sum);
    if (!isfinite(sum) || error == 0 || f64_bits(sum) & 1) return sum;
    return nextafter(sum, error > 0 ? INFINITY : -INFINITY);
}

static double extreme(double a, double b, bool wants_greater) {
    if (isnan(a) || isnan(b)) return isnan(a) ? b : a;
    bool is_greater = a > b || (a == b && !signbit(a));
    return is_greater == wants_greater ? a : b;
}

static double with_xor_of_signs(double magnitude, double a, double b) {
    return !signbit(a) != !signbit(b) ? -magnitude : magnitude;
}

// Two approximations of double precision read and write the upper word alone.
static double upper_word(double value) {
    return as_f64(isnan(value) ? (uint64_t)INT32_MAX << 32 : f64_bits(value) >> 32 << 32);
}

GENERAL(add, a + b)
GENERAL(subtract, a - b)
GENERAL(multiply, (a * b))
GENERAL(divide, a / b)
GENERAL(divide_quickly, fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b)
GENERAL(fused, fma(a, b, c))
GENERAL(fused_narrow, fma_to_odd(a, b, c))
GENERAL(reciprocal, 1 / a)
GENERAL(rough_reciprocal, upper_word(1 / upper_word(a)))
GENERAL(square_root, sqrt(a))
GENERAL(inverse_root, 1 / sqrt(a))
GENERAL(rough_inverse_root, upper_word(1 / sqrt(upper_word(a))))
GENERAL(sine, sin(a))
GENERAL(cosine, cos(a))
GENERAL(binary_logarithm, log2(a))
GENERAL(power_of_two, exp2(a))
GENERAL(hyperbolic_tangent, tanh(a))
GENERAL(absolute_flushed, fabs(a))
GENERAL(negate_flushed, -a)
GENERAL(minimum, extreme(a, b, false))
GENERAL(maximum, extreme(a, b, true))
GENERAL(minimum_magnitude, with_xor_of_signs(extreme(fabs(a), fabs(b), false), a, b))
GENERAL(maximum_magnitude, with_xor_of_signs(extreme(fabs(a), fabs(b), true), a, b))
GENERAL(minimum_or_nan, isunordered(a, b) ? NAN : minimum_of(a, b, c))
GENERAL(maximum_or_nan, isunordered(a, b) ? NAN : maximum_of(a, b, c))
GENERAL(minimum_magnitude_or_nan, isunordered(a, b) ? NAN : minimum_magnitude_of(a, b, c))
GENERAL(maximum_magnitude_or_nan, isunordered(a, b) ? NAN : maximum_magnitude_of(a, b, c))

#define OF_THREE(name)                                                                             \
    GENERAL(name##_3, name##_of(name##_of(a, b, 0), c, 0))                                         \
    GENERAL(name##_3_or_nan, name##_or_nan_of(name##_or_nan_of(a, b, 0), c, 0))                    \
    GENERAL(name##_3_magnitudes, name##_3_of(fabs(a), fabs(b), fabs(c)))                           \
    GENERAL(name##_3_magnitudes_or_nan, name##_3_or_nan_of(fabs(a), fabs(b), fabs(c)))
OF_THREE(minimum)
OF_THREE(maximum)

// The common forms, which the host has too.
COMPUTE(add_f32, f32_bits(as_f32(a) + as_f32(b)))
COMPUTE(add_f64, f64_bits(as_f64(a) + as_f64(b)))
COMPUTE(subtract_f32, f32_bits(as_f32(a) - as_f32(b)))
COMPUTE(subtract_f64, f64_bits(as_f64(a) - as_f64(b)))
COMPUTE(multiply_f32, f32_bits(as_f32(a) * as_f32(b)))
COMPUTE(multiply_f64, f64_bits(as_f64(a) * as_f64(b)))
COMPUTE(divide_f32, f32_bits(as_f32(a) / as_f32(b)))
COMPUTE(divide_f64, f64_bits(as_f64(a) / as_f64(b)))
COMPUTE(fused_f32, f32_bits(fmaf(as_f32(a), as_f32(b), as_f32(c))))
COMPUTE(fused_f64, f64_bits(fma(as_f64(a), as_f64(b), as_f64(c))))

static uint64_t sign_bits(const struct instruction *in) {
    return UINT64_C(1) << (width(in) - 1) | UINT64_C(1) << (lane_bits(in->type[0]) - 1);
}

COMPUTE(absolute, a & ~sign_bits(in))
COMPUTE(negate, a ^ sign_bits(in))
COMPUTE(copy_sign, (a & sign_bits(in)) | (b & ~sign_bits(in)))

// clang-format off
#define ARITHMETIC(opcode, name)                                                                   \
    {opcode, "rn? f32", "daa", name##_f32},                                                        \
    {opcode, "rn? f64", "daa", name##_f64},                                                        \
    {opcode, ROUNDINGS "? ftz? sat? f32", "daa", name},                                            \
    {opcode, ROUNDINGS "? ftz? f32x2", "daa", name}, \
    {opcode, ROUNDINGS " f64", "daa", name},                                                       \
    {opcode, "rn? ftz? sat? " HALVES, "daa", name}

#define FUSED(opcode)                                                                              \
    {opcode, "rn f32", "daaa", fused_f32},                                                         \
    {opcode, "rn f64", "daaa", fused_f64},                                                         \
    {opcode, "rn ftz? sat|relu? f32|f32x2|" HALVES, "daaa", fused_narrow},                               \
    {opcode, ROUNDINGS " ftz? sat? f32|f32x2|f64", "daaa", fused}

#define EXTREME(opcode, name)                                                                      \
    {opcode, "ftz? f32|f64|" HALVES, "daa", name},                                                 \
    {opcode, "ftz? NaN f32|" HALVES, "daa", name##_or_nan},                                        \
    {opcode, "ftz? f32", "daaa", name##_3}, \
    {opcode, "ftz? NaN f32", "daaa", name##_3_or_nan}, \
    {opcode, "ftz? abs f32", "daaa", name##_3_magnitudes}, \
    {opcode, "ftz? NaN abs f32", "daaa", name##_3_magnitudes_or_nan}, \
    {opcode, "ftz? xorsign abs f32|" HALVES, "daa", name##_magnitude},                             \
    {opcode, "ftz? NaN xorsign abs f32|" HALVES, "daa", name##_magnitude_or_nan}
// clang-format on

const struct form float_forms[] = {
    ARITHMETIC("add", add),
    ARITHMETIC("sub", subtract),
    ARITHMETIC("mul", multiply),
    FUSED("fma"),
    FUSED("mad"),
    EXTREME("min", minimum),
    EXTREME("max", maximum),
    {"div", "rn|full f32", "daa", divide_f32},
    {"div", "rn f64", "daa", divide_f64},
    {"div", "approx ftz? f32", "daa", divide_quickly},
    {"div", "full|" ROUNDINGS " ftz? f32", "daa", divide},
    {"div", ROUNDINGS " f64", "daa", divide},
    {"rcp", "approx ftz f64", "da", rough_reciprocal},
    {"rcp", "approx|" ROUNDINGS " ftz? f32", "da", reciprocal},
    {"rcp", ROUNDINGS " f64", "da", reciprocal},
    {"sqrt", "approx|" ROUNDINGS " ftz? f32", "da", square_root},
    {"sqrt", ROUNDINGS " f64", "da", square_root},
    {"rsqrt", "approx ftz f64", "da", rough_inverse_root},
    {"rsqrt", "approx ftz? f32|f64", "da", inverse_root},
    {"sin", "approx ftz? f32", "da", sine},
    {"cos", "approx ftz? f32", "da", cosine},
    {"lg2", "approx ftz? f32", "da", binary_logarithm},
    {"ex2", "approx ftz? f32|" HALVES, "da", power_of_two},
    {"tanh", "approx f32|" HALVES, "da", hyperbolic_tangent},
    {"abs", "f32|f64|" HALVES, "da", absolute},
    {"abs", "ftz f32|f16|f16x2", "da", absolute_flushed},
    {"neg", "f32|f64|" HALVES, "da", negate},
    {"neg", "ftz f32|f16|f16x2", "da", negate_flushed},
    {"copysign", "f32|f64", "daa", copy_sign},
    {0},
};
