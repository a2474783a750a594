// libm under its own names. clang's <math.h> sends most calls straight to libdevice; these serve
// the rest: a function's address, a declaration by hand, and C++'s overloads for integers.
#include "libdevice.h"

#define DEFINE_UNARY(real, name)                                                                   \
    WEAK real name(real x) { return __nv_##name(x); }
#define DEFINE_BINARY(real, name)                                                                  \
    WEAK real name(real x, real y) { return __nv_##name(x, y); }

#define DEFINE_LIBM(real, f)                                                                       \
    UNARY_FUNCTIONS(DEFINE_UNARY, real, f)                                                         \
    BINARY_FUNCTIONS(DEFINE_BINARY, real, f)                                                       \
    WEAK real ldexp##f(real x, int exponent) { return __nv_ldexp##f(x, exponent); }                \
    WEAK real scalbn##f(real x, int exponent) { return __nv_ldexp##f(x, exponent); }               \
    WEAK real frexp##f(real x, int *exponent) { return __nv_frexp##f(x, exponent); }               \
    WEAK real modf##f(real x, real *whole) { return __nv_modf##f(x, whole); }                      \
    WEAK real remquo##f(real x, real y, int *quotient) { return __nv_remquo##f(x, y, quotient); }  \
    WEAK int ilogb##f(real x) { return __nv_ilogb##f(x); }

DEFINE_LIBM(double, )
DEFINE_LIBM(float, f)
