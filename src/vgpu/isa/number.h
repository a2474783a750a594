// Floating-point formats. A double holds every value of each exactly. For a packed type, these
// functions deal with one lane.
#pragma once

#include <string.h>

#include "vgpu/ptx/instruction.h"

static inline float as_f32(uint64_t bits) {
    uint32_t low = bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline double as_f64(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Hardware has one NaN for the results of single precision.
static inline uint32_t f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return __builtin_isnan(value) ? INT32_MAX : bits;
}

static inline uint64_t f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double float_decode(enum type type, uint64_t bits);
uint64_t float_encode(enum type type, double value, enum rounding rounding);
uint64_t float_from_integer(enum type type, bool negative, uint64_t magnitude,
                            enum rounding rounding);
bool float_is_subnormal(enum type type, uint64_t bits);

// As float_decode and float_encode, with the instruction flags that apply to an input (.ftz) and
// to a result (.ftz, .sat, .relu, .satfinite).
double float_input(enum type type, uint64_t bits, unsigned flags);
uint64_t float_output(enum type type, double value, enum rounding rounding, unsigned flags);

// Calls `operation` under a rounding mode.
typedef double float_operation(double a, double b, double c);
double float_compute(float_operation *operation, const double operands[3], enum rounding rounding);
