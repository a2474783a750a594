// The functions of <complex.h>, which libdevice lacks. They follow the textbook identities, so an
// infinite argument may give NaN, and the inverse functions lose accuracy near zero. The float
// forms compute in double.
#include "libdevice.h"

typedef _Complex double complex_double;
#define MAKE(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))

static complex_double times_i(complex_double z) { return MAKE(-__imag__ z, __real__ z); }
static complex_double over_i(complex_double z) { return MAKE(__imag__ z, -__real__ z); }

WEAK double cabs(complex_double z) { return __nv_hypot(__real__ z, __imag__ z); }
WEAK double carg(complex_double z) { return __nv_atan2(__imag__ z, __real__ z); }
WEAK float cabsf(_Complex float z) { return __nv_hypotf(__real__ z, __imag__ z); }
WEAK float cargf(_Complex float z) { return __nv_atan2f(__imag__ z, __real__ z); }

WEAK complex_double cproj(complex_double z) {
    if (!__builtin_isinf(__real__ z) && !__builtin_isinf(__imag__ z)) return z;
    return MAKE(__builtin_inf(), __builtin_copysign(0, __imag__ z));
}

WEAK complex_double cexp(complex_double z) {
    return __nv_exp(__real__ z) * MAKE(__nv_cos(__imag__ z), __nv_sin(__imag__ z));
}

WEAK complex_double clog(complex_double z) { return MAKE(__nv_log(cabs(z)), carg(z)); }

WEAK complex_double cpow(complex_double z, complex_double power) {
    if (power == 0) return 1;
    return z == 0 ? 0 : cexp(power * clog(z));
}

// The larger part comes from a sum of like signs, and the smaller from it, so nothing cancels.
WEAK complex_double csqrt(complex_double z) {
    double x = __real__ z, y = __imag__ z;
    if (z == 0) return MAKE(0, y);
    double larger = __builtin_elementwise_sqrt(cabs(z) / 2 + __builtin_fabs(x) / 2);
    if (x >= 0) return MAKE(larger, y / (2 * larger));
    return MAKE(__builtin_fabs(y) / (2 * larger), __builtin_copysign(larger, y));
}

WEAK complex_double csinh(complex_double z) {
    double x = __real__ z, y = __imag__ z;
    return MAKE(__nv_sinh(x) * __nv_cos(y), __nv_cosh(x) * __nv_sin(y));
}

WEAK complex_double ccosh(complex_double z) {
    double x = __real__ z, y = __imag__ z;
    return MAKE(__nv_cosh(x) * __nv_cos(y), __nv_sinh(x) * __nv_sin(y));
}

// In this form nothing overflows for a large real part.
WEAK complex_double ctanh(complex_double z) {
    double t = __nv_tanh(__real__ z), u = __nv_tan(__imag__ z);
    return MAKE(t, u) / MAKE(1, t * u);
}

WEAK complex_double casinh(complex_double z) {
    // The function is odd, and on the left the sum would cancel.
    double sign = __builtin_copysign(1, __real__ z);
    return sign * clog(sign * z + csqrt(z * z + 1.0));
}

WEAK complex_double cacosh(complex_double z) { return clog(z + csqrt(z + 1.0) * csqrt(z - 1.0)); }
WEAK complex_double catanh(complex_double z) { return (clog(1.0 + z) - clog(1.0 - z)) / 2.0; }

WEAK complex_double csin(complex_double z) { return over_i(csinh(times_i(z))); }
WEAK complex_double ccos(complex_double z) { return ccosh(times_i(z)); }
WEAK complex_double ctan(complex_double z) { return over_i(ctanh(times_i(z))); }
WEAK complex_double casin(complex_double z) { return over_i(casinh(times_i(z))); }
WEAK complex_double catan(complex_double z) { return over_i(catanh(times_i(z))); }
WEAK complex_double cacos(complex_double z) { return __nv_acos(0) - casin(z); }

// clang-format off
#define FLOAT_FORMS(X)                                                                             \
    X(cproj) X(cexp) X(clog) X(csqrt) X(csinh) X(ccosh) X(ctanh) X(casinh) X(cacosh) X(catanh)     \
    X(csin) X(ccos) X(ctan) X(casin) X(catan) X(cacos)
// clang-format on
#define DEFINE_FLOAT_FORM(name)                                                                    \
    WEAK _Complex float name##f(_Complex float z) { return name(z); }
FLOAT_FORMS(DEFINE_FLOAT_FORM)

WEAK _Complex float cpowf(_Complex float z, _Complex float power) { return cpow(z, power); }
