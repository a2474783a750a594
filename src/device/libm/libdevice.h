// The functions of the CUDA toolkit's libdevice that have a counterpart in <math.h>.
#pragma once

#include "../gpu.h"

// clang-format off
#define UNARY_FUNCTIONS(X, real, f)                                                                \
    X(real, sin##f) X(real, cos##f) X(real, tan##f) X(real, asin##f) X(real, acos##f)              \
    X(real, atan##f) X(real, sinh##f) X(real, cosh##f) X(real, tanh##f) X(real, asinh##f)          \
    X(real, acosh##f) X(real, atanh##f) X(real, exp##f) X(real, exp2##f) X(real, exp10##f)         \
    X(real, expm1##f) X(real, log##f) X(real, log2##f) X(real, log10##f) X(real, log1p##f)         \
    X(real, logb##f) X(real, cbrt##f) X(real, erf##f) X(real, erfc##f) X(real, tgamma##f)          \
    X(real, lgamma##f) X(real, j0##f) X(real, j1##f) X(real, y0##f) X(real, y1##f)

#define BINARY_FUNCTIONS(X, real, f)                                                               \
    X(real, pow##f) X(real, atan2##f) X(real, hypot##f) X(real, fmod##f) X(real, remainder##f)     \
    X(real, fdim##f) X(real, nextafter##f)
// clang-format on

#define DECLARE_UNARY(real, name) real __nv_##name(real);
#define DECLARE_BINARY(real, name) real __nv_##name(real, real);
#define DECLARE_LIBDEVICE(real, f)                                                                 \
    UNARY_FUNCTIONS(DECLARE_UNARY, real, f)                                                        \
    BINARY_FUNCTIONS(DECLARE_BINARY, real, f)                                                      \
    real __nv_ldexp##f(real, int), __nv_frexp##f(real, int *), __nv_modf##f(real, real *);         \
    real __nv_remquo##f(real, real, int *);                                                        \
    int __nv_ilogb##f(real);

DECLARE_LIBDEVICE(double, )
DECLARE_LIBDEVICE(float, f)
