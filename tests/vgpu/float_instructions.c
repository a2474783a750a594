// Floating-point instructions.
#include "examples.h"

#define F32_ONE 0x3f800000
#define F32_TWO 0x40000000
#define F32_THREE 0x40400000
#define F32_MINUS_ONE 0xbf800000
#define F32_MINUS_ZERO 0x80000000
#define F32_TINY 0x30800000 // 2^-30
#define F32_MAX 0x7f7fffff
#define F32_INFINITY 0x7f800000
#define F32_NAN 0x7fffffff
#define F64_ONE 0x3ff0000000000000
#define F64_TWO 0x4000000000000000
#define F64_THREE 0x4008000000000000
#define F64_NAN 0x7ff8000000000000

TEST(float_arithmetic_follows_its_rounding_mode) {
    static const struct example examples[] = {
        {"add.f32 r, r1, r2", {F32_ONE, F32_TINY}, F32_ONE},
        {"add.rp.f32 r, r1, r2", {F32_ONE, F32_TINY}, F32_ONE + 1},
        {"sub.rz.f32 r, r1, r2", {F32_ONE, F32_TINY}, F32_ONE - 1},
        {"sub.rm.f32 r, r1, r2", {F32_ONE, F32_ONE}, F32_MINUS_ZERO},
        {"mul.rn.f32 r, r1, 2.0", {F32_MAX}, F32_INFINITY},
        {"mul.rz.f32 r, r1, 0f40000000", {F32_MAX}, F32_MAX},
        {"mul.f32 r, r1, r2", {F32_INFINITY, 0}, F32_NAN},
        {"add.rp.f64 x, x1, x2", {F64_ONE, 1}, F64_ONE + 1},
        {"sub.f64 x, x1, 0d3FF0000000000000", {F64_THREE}, F64_TWO},
        {"mul.rp.f64 x, x1, x2", {1, 1}, 1},
        {"div.rn.f32 r, r1, r2", {F32_ONE, F32_THREE}, 0x3eaaaaab},
        {"div.rz.f32 r, r1, r2", {F32_ONE, F32_THREE}, 0x3eaaaaaa},
        {"div.rp.f64 x, x1, x2", {F64_ONE, F64_THREE}, 0x3fd5555555555556},
        {"rcp.rn.f64 x, x1", {F64_THREE}, 0x3fd5555555555555},
        {"sqrt.rn.f32 r, r1", {F32_TWO}, 0x3fb504f3},
        {"sqrt.rp.f32 r, r1", {F32_TWO}, 0x3fb504f4},
        {"sqrt.rz.f64 x, x1", {F64_TWO}, 0x3ff6a09e667f3bcc},
        {"fma.rn.f32 r, r1, r1, r2", {F32_ONE + 1, 0xbf800002}, 0x28800000},
        {"fma.rp.f32 r, r1, r1, r2", {F32_TINY, F32_ONE}, F32_ONE + 1},
        {"mad.rn.f64 x, x1, x1, x2", {F64_ONE + 1, 0xbff0000000000002}, 0x3970000000000000},
        {"fma.rm.f64 x, x1, x2, x3", {1, INT64_MIN + 1, F64_ONE}, F64_ONE - 1},
    };
    CHECK_EXAMPLES(examples);
}

TEST(floats_are_flushed_and_saturated_on_request) {
    static const struct example examples[] = {
        {"add.f32 r, r1, r2", {1, 1}, 2},
        {"add.ftz.f32 r, r1, r2", {1, 1}, 0},
        {"mul.ftz.f32 r, r1, -0.5", {0x00800000}, F32_MINUS_ZERO},
        {"add.sat.f32 r, r1, r2", {F32_ONE, F32_ONE}, F32_ONE},
        {"sub.sat.f32 r, r1, r2", {F32_ONE, F32_TWO}, 0},
        {"mul.sat.f32 r, r1, r2", {F32_INFINITY, 0}, 0},
        {"neg.ftz.f32 r, r1", {1}, F32_MINUS_ZERO},
        {"abs.ftz.f32 r, r1", {F32_MINUS_ZERO + 1}, 0},
        {"setp.eq.ftz.f32 p, r1, r2", {1, 2}, 1},
        {"cvt.ftz.f64.f32 x, r1", {1}, 0},
        {"cvt.rpi.ftz.s32.f32 r, r1", {1}, 0},
        {"cvt.sat.f32.f32 r, r1", {F32_TWO}, F32_ONE},
    };
    CHECK_EXAMPLES(examples);
}

TEST(approximations_keep_their_special_cases) {
    static const struct example examples[] = {
        {"div.approx.f32 r, r1, r2", {F32_MAX, 0x7f000000}, 0},
        {"div.approx.f32 r, r1, r2", {F32_INFINITY, 0x7f000000}, F32_NAN},
        {"div.full.f32 r, r1, r2", {0x7f000000, 0x7f000000}, F32_ONE},
        {"rcp.approx.ftz.f32 r, r1", {1}, F32_INFINITY},
        {"rcp.approx.ftz.f64 x, x1", {F64_THREE + 5}, 0x3fd5555500000000},
        {"rcp.approx.ftz.f64 x, x1", {F64_NAN}, 0x7fffffff00000000},
        {"rsqrt.approx.f32 r, r1", {0x40800000}, 0x3f000000},
        {"rsqrt.approx.f32 r, r1", {F32_MINUS_ONE}, F32_NAN},
        {"rsqrt.approx.f64 x, x1", {0x4010000000000000}, 0x3fe0000000000000},
        {"rsqrt.approx.ftz.f64 x, x1", {F64_TWO}, 0x3fe6a09e00000000},
        {"sqrt.approx.f32 r, r1", {F32_MINUS_ZERO}, F32_MINUS_ZERO},
        {"sin.approx.f32 r, r1", {0x3fc90fdb}, F32_ONE},
        {"cos.approx.ftz.f32 r, r1", {0x40490fdb}, F32_MINUS_ONE},
        {"lg2.approx.f32 r, r1", {0x41000000}, F32_THREE},
        {"lg2.approx.f32 r, r1", {0}, 0xff800000},
        {"ex2.approx.f32 r, r1", {F32_THREE}, 0x41000000},
        {"ex2.approx.f16x2 r, r1", {0x4000bc00}, 0x44003800},
        {"tanh.approx.f32 r, r1", {0xff800000}, F32_MINUS_ONE},
    };
    CHECK_EXAMPLES(examples);
}

TEST(signs_and_extremes_handle_nan_and_zero) {
    static const struct example examples[] = {
        {"neg.f32 r, r1", {0}, F32_MINUS_ZERO},
        {"abs.f64 x, x1", {-1}, INT64_MAX},
        {"neg.f16x2 r, r1", {0xbc003c00}, 0x3c00bc00},
        {"abs.bf16 h, h1", {0xbf80}, 0x3f80},
        {"copysign.f32 r, r1, r2", {F32_MINUS_ZERO, F32_ONE}, F32_MINUS_ONE},
        {"copysign.f64 x, x1, x2", {1, -1}, INT64_MAX},
        {"min.f32 r, r1, r2", {F32_NAN, F32_ONE}, F32_ONE},
        {"min.f32 r, r1, r2", {0, F32_MINUS_ZERO}, F32_MINUS_ZERO},
        {"max.f32 r, r1, r2", {F32_MINUS_ZERO, 0}, 0},
        {"max.f32 r, r1, r2", {0xffc00000, 0xffc00000}, F32_NAN},
        {"max.f64 x, x1, x2", {F64_ONE, F64_NAN}, F64_ONE},
        {"max.NaN.f32 r, r1, r2", {F32_ONE, 0x7fc00000}, F32_NAN},
        {"min.NaN.f16x2 r, r1, r2", {0x7e003c00, 0x3c004000}, 0x7fff3c00},
        {"max.xorsign.abs.f32 r, r1, r2", {F32_MINUS_ONE, F32_TWO}, 0xc0000000},
        {"min.NaN.xorsign.abs.bf16 h, h1, h2", {0xbf80, 0xc000}, 0x3f80},
    };
    CHECK_EXAMPLES(examples);
}

TEST(floats_are_compared_ordered_or_not) {
    static const struct example examples[] = {
        {"setp.ne.f32 p|q, r1, r2", {F32_NAN, F32_ONE}, 2},
        {"setp.neu.f32 p, r1, r2", {F32_NAN, F32_ONE}, 1},
        {"setp.eq.f32 p, r1, r2", {0, F32_MINUS_ZERO}, 1},
        {"setp.ge.f64 p, x1, x2; setp.geu.f64 q, x1, x2", {F64_NAN, 0}, 2},
        {"setp.ltu.f64 p, x1, x2; setp.gtu.f64 q, x1, x2", {F64_ONE, F64_TWO}, 1},
        {"setp.num.f32 p, r1, r2; setp.nan.f32 q, r1, r2", {F32_INFINITY, 0}, 1},
        {"setp.lt.f16 p, h1, h2", {0xbc00, 0x0001}, 1},
        {"setp.lt.bf16x2 p|q, r1, r2", {0x00003f80, 0x3f800000}, 2},
        {"set.gt.u32.f16x2 r, r1, r2", {0x3c000000, 0}, 0xffff0000},
        {"set.gt.f16x2.f16x2 r, r1, r2", {0x00003c00, 0}, 0x3c00},
        {"set.equ.f16.f32 h, r1, r2", {F32_NAN, 0}, 0x3c00},
        {"testp.finite.f32 p, r1; testp.infinite.f32 q, r1", {F32_INFINITY}, 2},
        {"testp.number.f64 p, x1; testp.notanumber.f64 q, x1", {F64_NAN}, 2},
        {"testp.normal.f32 p, r1; testp.subnormal.f32 q, r1", {1}, 2},
        {"testp.normal.f32 p, r1; testp.subnormal.f32 q, r1", {0}, 1},
    };
    CHECK_EXAMPLES(examples);
}

TEST(half_precision_rounds_once) {
    static const struct example examples[] = {
        {"add.f16 h, h1, h2", {0x6800, 0x3c00}, 0x6800}, // 2048 + 1 is a tie.
        {"add.rn.f16 h, h1, h2", {0x6801, 0x3c00}, 0x6802},
        {"mul.f16 h, h1, h2", {0x7bff, 0x4000}, 0x7c00},
        {"sub.f16x2 r, r1, r2", {0x42000002, 0x3c000001}, 0x40000001},
        {"add.ftz.f16 h, h1, h2", {1, 1}, 0},
        {"add.bf16x2 r, r1, r2", {0x3f804000, 0x3f803f80}, 0x40004040},
        {"fma.rn.relu.f16 h, h1, h2, h3", {0xbc00, 0x4000, 0x3c00}, 0},
        // The product 1.5 * 173 = 259.5 is not a tie, but 1.5 * 174 = 261 is, and 2^-100 breaks it.
        {"fma.rn.bf16 h, h1, h2, h3", {0x3fc0, 0x432e, 0}, 0x4382},
        {"fma.rn.bf16 h, h1, h2, h3", {0x3fc0, 0x432e, 0x0d80}, 0x4383},
    };
    CHECK_EXAMPLES(examples);
}

TEST(floats_become_integers_with_saturation) {
    static const struct example examples[] = {
        {"cvt.rni.s32.f32 r, r1", {0x40200000}, 2},
        {"cvt.rni.s32.f32 r, r1", {0x40600000}, 4},
        {"cvt.rzi.s32.f32 r, r1", {0xc0200000}, 0xfffffffe},
        {"cvt.rmi.s64.f32 x, r1", {0xc0200000}, -3},
        {"cvt.rpi.u16.f16 h, h1", {0x3c01}, 2},
        {"cvt.rzi.s32.f32 r, r1", {F32_INFINITY}, 0x7fffffff},
        {"cvt.rzi.u32.f32 r, r1", {F32_MINUS_ONE}, 0},
        {"cvt.rzi.s8.f32 r, r1", {0xff800000}, 0xffffff80},
        {"cvt.rzi.u64.f64 x, x1", {0x43e0000000000000}, INT64_MIN},
        {"cvt.rzi.s64.f64 x, x1", {0x43e0000000000000}, INT64_MAX},
        {"cvt.rzi.u64.f64 x, x1", {0x43f0000000000000}, -1},
        {"cvt.rzi.s32.f32 r, r1", {F32_NAN}, 0},
        {"cvt.rzi.s32.f64 r, x1", {F64_NAN}, 0x80000000},
        {"cvt.rzi.u64.f32 x, r1", {F32_NAN}, INT64_MIN},
        {"cvt.rmi.f32.f32 r, r1", {0xbf000000}, F32_MINUS_ONE},
        {"cvt.rzi.f32.f32 r, r1", {0xbf000000}, F32_MINUS_ZERO},
        {"cvt.rni.f64.f64 x, x1", {0x4004000000000000}, F64_TWO},
    };
    CHECK_EXAMPLES(examples);
}

TEST(numbers_change_format_with_one_rounding) {
    static const struct example examples[] = {
        {"cvt.rn.f32.s32 r, r1", {-1}, F32_MINUS_ONE},
        {"cvt.rn.f32.u32 r, r1", {-1}, 0x4f800000},
        {"cvt.rz.f32.u32 r, r1", {-1}, 0x4f7fffff},
        {"cvt.rn.f32.s64 r, x1", {0x4000004000000001}, 0x5e800001}, // Not by way of a double.
        {"cvt.rm.f64.s64 x, x1", {INT64_MIN + 1}, 0xc3e0000000000000},
        {"cvt.rn.f64.s32 x, r1", {3}, F64_THREE},
        {"cvt.rn.f16.u32 h, r1", {65520}, 0x7c00},
        {"cvt.rn.bf16.s16 h, h1", {-2}, 0xc000},
        {"cvt.f64.f32 x, r1", {F32_THREE}, F64_THREE},
        {"cvt.rp.f32.f64 r, x1", {1}, 1},
        {"cvt.rn.f16.f64 h, x1", {0x3ff0020000000001}, 0x3c01}, // Not by way of a float.
        {"cvt.rz.f16.f32 h, r1", {F32_MAX}, 0x7bff},
        {"cvt.rn.f16.f32 h, r1", {0xffc00000}, 0x7fff},
        {"cvt.f32.f16 r, h1", {1}, 0x33800000},
        {"cvt.f32.bf16 r, h1", {0xff80}, 0xff800000},
        {"cvt.rn.bf16.f32 h, r1", {0x3f818000}, 0x3f82},
        {"cvt.rn.relu.f16.f32 h, r1", {F32_MINUS_ONE}, 0},
        {"cvt.rn.satfinite.f16.f32 h, r1", {0xff800000}, 0xfbff},
        {"cvt.rn.f16x2.f32 r, r1, r2", {F32_ONE, F32_TWO}, 0x3c004000},
        {"cvt.rz.bf16x2.f32 r, r1, r2", {0x3f81ffff, F32_TWO}, 0x3f814000},
        {"cvt.rna.tf32.f32 r, r1", {0x3f801000}, 0x3f802000},
        {"cvt.rn.satfinite.e4m3x2.f32 h, r1, r2", {F32_INFINITY, F32_MINUS_ONE}, 0x7eb8},
        {"cvt.rn.satfinite.e4m3x2.f32 h, r1, r2", {F32_NAN, 0x43ec0000}, 0x7f7e},
        {"cvt.rn.satfinite.e5m2x2.f16x2 h, r1", {0x7c003c00}, 0x7b3c},
        {"cvt.rn.f16x2.e4m3x2 r, h1", {0x7e01}, 0x5f001800},
    };
    CHECK_EXAMPLES(examples);
}
