// The types of PTX.
#pragma once

#include "base/compiler.h"

enum type_kind { KIND_PREDICATE, KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT };

// X(enumerator, name, kind, bits, lanes, exponent bits, fraction bits)
#define PTX_TYPES(X)                                                                               \
    X(PRED, "pred", PREDICATE, 1, 1, 0, 0)                                                         \
    X(B8, "b8", BITS, 8, 1, 0, 0)                                                                  \
    X(B16, "b16", BITS, 16, 1, 0, 0)                                                               \
    X(B32, "b32", BITS, 32, 1, 0, 0)                                                               \
    X(B64, "b64", BITS, 64, 1, 0, 0)                                                               \
    X(B128, "b128", BITS, 128, 1, 0, 0)                                                            \
    X(U8, "u8", UNSIGNED, 8, 1, 0, 0)                                                              \
    X(U16, "u16", UNSIGNED, 16, 1, 0, 0)                                                           \
    X(U32, "u32", UNSIGNED, 32, 1, 0, 0)                                                           \
    X(U64, "u64", UNSIGNED, 64, 1, 0, 0)                                                           \
    X(U16X2, "u16x2", UNSIGNED, 32, 2, 0, 0)                                                       \
    X(S8, "s8", SIGNED, 8, 1, 0, 0)                                                                \
    X(S16, "s16", SIGNED, 16, 1, 0, 0)                                                             \
    X(S32, "s32", SIGNED, 32, 1, 0, 0)                                                             \
    X(S64, "s64", SIGNED, 64, 1, 0, 0)                                                             \
    X(S16X2, "s16x2", SIGNED, 32, 2, 0, 0)                                                         \
    X(E4M3X2, "e4m3x2", FLOAT, 16, 2, 4, 3)                                                        \
    X(E5M2X2, "e5m2x2", FLOAT, 16, 2, 5, 2)                                                        \
    X(F16, "f16", FLOAT, 16, 1, 5, 10)                                                             \
    X(F16X2, "f16x2", FLOAT, 32, 2, 5, 10)                                                         \
    X(BF16, "bf16", FLOAT, 16, 1, 8, 7)                                                            \
    X(BF16X2, "bf16x2", FLOAT, 32, 2, 8, 7)                                                        \
    X(TF32, "tf32", FLOAT, 32, 1, 8, 10)                                                           \
    X(F32, "f32", FLOAT, 32, 1, 8, 23)                                                             \
    X(F32X2, "f32x2", FLOAT, 64, 2, 8, 23)                                                         \
    X(F64, "f64", FLOAT, 64, 1, 11, 52)

#define TYPE_ENUMERATOR(id, ...) TYPE_##id,
enum type { TYPE_NONE, PTX_TYPES(TYPE_ENUMERATOR) TYPE_COUNT };

struct type_info {
    const char *name;
    uint8_t kind, bits, lanes, exponent_bits, fraction_bits;
};

extern const struct type_info types[TYPE_COUNT];

// TYPE_NONE unless the text, without a dot, names a type.
enum type type_named(const char *text, size_t length);

static inline unsigned lane_bits(enum type type) { return types[type].bits / types[type].lanes; }

// `bits` is from 1 to 64.
static inline uint64_t zero_extend(uint64_t value, unsigned bits) {
    return value << (64 - bits) >> (64 - bits);
}

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t extend(uint64_t value, enum type type) {
    return types[type].kind == KIND_SIGNED ? (uint64_t)sign_extend(value, types[type].bits)
                                           : zero_extend(value, types[type].bits);
}
