// The functions of <math.h> that are instructions of the GPU, and the arithmetic that the compiler
// leaves to a library. These need no CUDA toolkit.
#include "../gpu.h"

#define DEFINE_EXACT_MATH(real, f, complex_suffix)                                                 \
    WEAK real sqrt##f(real x) { return __builtin_elementwise_sqrt(x); }                            \
    WEAK real fabs##f(real x) { return __builtin_fabs##f(x); }                                     \
    WEAK real floor##f(real x) { return __builtin_floor##f(x); }                                   \
    WEAK real ceil##f(real x) { return __builtin_ceil##f(x); }                                     \
    WEAK real trunc##f(real x) { return __builtin_trunc##f(x); }                                   \
    WEAK real round##f(real x) { return __builtin_round##f(x); }                                   \
    WEAK real rint##f(real x) { return __builtin_rint##f(x); }                                     \
    WEAK real nearbyint##f(real x) { return __builtin_rint##f(x); }                                \
    WEAK long lround##f(real x) { return (long)round##f(x); }                                      \
    WEAK long lrint##f(real x) { return (long)rint##f(x); }                                        \
    WEAK long long llround##f(real x) { return lround##f(x); }                                     \
    WEAK long long llrint##f(real x) { return lrint##f(x); }                                       \
    WEAK real fmin##f(real x, real y) { return __builtin_fmin##f(x, y); }                          \
    WEAK real fmax##f(real x, real y) { return __builtin_fmax##f(x, y); }                          \
    WEAK real copysign##f(real x, real y) { return __builtin_copysign##f(x, y); }                  \
    WEAK real fma##f(real x, real y, real z) { return __builtin_elementwise_fma(x, y, z); }        \
                                                                                                   \
    /* The linker calls this for a power with an integer exponent. */                              \
    WEAK real heddle_powi##f(real x, int n) {                                                      \
        real product = 1;                                                                          \
        for (unsigned bits = n < 0 ? -(unsigned)n : (unsigned)n; bits; bits /= 2, x *= x)          \
            if (bits % 2) product *= x;                                                            \
        return n < 0 ? 1 / product : product;                                                      \
    }                                                                                              \
                                                                                                   \
    /* (a + bi) times, and over, (c + di). Infinite operands may give NaN. */                      \
    WEAK _Complex real __mul##complex_suffix(real a, real b, real c, real d) {                     \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                    \
    }                                                                                              \
    WEAK _Complex real __div##complex_suffix(real a, real b, real c, real d) {                     \
        /* Scaled, so that the squares neither overflow nor vanish. */                             \
        real scale = fmax##f(fabs##f(c), fabs##f(d));                                              \
        if (scale == 0) return __builtin_complex(a / c, b / c);                                    \
        real x = c / scale, y = d / scale, norm = c * x + d * y;                                   \
        return __builtin_complex((a * x + b * y) / norm, (b * x - a * y) / norm);                  \
    }

DEFINE_EXACT_MATH(double, , dc3)
DEFINE_EXACT_MATH(float, f, sc3)

WEAK int abs(int x) { return __builtin_abs(x); }
WEAK long labs(long x) { return __builtin_labs(x); }
WEAK long long llabs(long long x) { return __builtin_llabs(x); }
