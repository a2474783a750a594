// NVIDIA's libm, run on the virtual GPU, agrees with the host's to within its documented error.
#include <float.h>
#include <math.h>

#include "check.h"

// X(function, how it is called, error in units in the last place)
// clang-format off
#define FUNCTIONS(X)                                                                               \
    X(acos, ONE, 3) X(acosh, ONE, 5) X(asin, ONE, 3) X(asinh, ONE, 4) X(atan, ONE, 3)              \
    X(atanh, ONE, 4) X(cbrt, ONE, 4) X(ceil, ONE, 0) X(cos, ONE, 3) X(cosh, ONE, 3)                \
    X(erf, ONE, 3) X(erfc, ONE, 7) X(exp, ONE, 3) X(exp2, ONE, 3) X(exp10, ONE, 3)                 \
    X(expm1, ONE, 2) X( fabs, ONE, 0) X(floor, ONE, 0) X(lgamma, ONE, 40) X(log, ONE, 2)           \
    X(log10, ONE, 3) X(log1p, ONE, 2) X(log2, ONE, 2) X(logb, ONE, 0) X(nearbyint, ONE, 0)         \
    X(rint, ONE, 0) X(round, ONE, 0) X(sin, ONE, 3) X(sinh, ONE, 4) X(sqrt, ONE, 0)                \
    X(tan, ONE, 5) X(tanh, ONE, 3) X(tgamma, ONE, 14) X(trunc, ONE, 0) X(atan2, TWO, 4)            \
    X(copysign, TWO, 0) X(fdim, TWO, 0) X(fmax, TWO, 0) X(fmin, TWO, 0) X(fmod, TWO, 0)            \
    X(hypot, TWO, 4) X(nextafter, TWO, 0) X(pow, TWO, 5) X(remainder, TWO, 0) X(fma, THREE, 0)     \
    X(ldexp, SCALED, 0) X(scalbn, SCALED, 0) X(frexp, EXPONENT, 0) X(ilogb, ORDINARY, 0)           \
    X(lround, ORDINARY, 0) X(llrint, ORDINARY, 0) X(j0, SMALL, 40) X(j1, SMALL, 40)
// clang-format on

#define ONE(function, x, y) function(x)
#define TWO(function, x, y) function(x, y)
#define THREE(function, x, y) function(x, y, x)
#define SCALED(function, x, y) function(x, -130)
#define EXPONENT(function, x, y) function(x, &(int){0})
#define ORDINARY(function, x, y)                                                                   \
    (fabs((double)(x)) > 1e-30 && fabs((double)(x)) < 1e9 ? (double)function(x) : 0)
#define SMALL(function, x, y) (fabs((double)(x)) < 2 ? function(x) : 0)

#define NUMBER(name, ...) FUNCTION_##name,
enum { FUNCTIONS(NUMBER) FUNCTION_COUNT };

#define DESCRIPTION(name, call, error) {#name, error},
static const struct {
    const char *name;
    int error;
} functions[] = {FUNCTIONS(DESCRIPTION)};

#pragma omp begin declare target

// The large ones take the slow reduction of an angle, with its chains of carries.
static const double inputs[] = {0,    1e-310, 1e-40, 1e-7, 0.3, 0.5,  -0.75, 1,        1.6, -2.5,
                                7.25, 33.1,   -80,   700., 1e6, 3e30, 1e300, INFINITY, NAN};
enum { INPUTS = sizeof inputs / sizeof *inputs };

#define EVALUATE(name, call, error)                                                                \
    results[FUNCTION_##name][0] = call(name, x, y);                                                \
    results[FUNCTION_##name][1] = call(name##f, (float)x, (float)y);

static void evaluate(int sample, double results[FUNCTION_COUNT][2]) {
    double x = inputs[sample / INPUTS];
    double y = inputs[sample % INPUTS];
    FUNCTIONS(EVALUATE)
}

#pragma omp end declare target

static bool is_close(double actual, double expected, int error, bool is_single) {
    if (!isfinite(expected)) return isnan(expected) ? isnan(actual) : actual == expected;
    double unit = is_single ? fmax(fabs(expected) * FLT_EPSILON, FLT_TRUE_MIN)
                            : fmax(fabs(expected) * DBL_EPSILON, DBL_TRUE_MIN);
    return fabs(actual - expected) <= error * unit;
}

TEST(libm_agrees_with_the_hosts_in_both_precisions) {
    static double actual[INPUTS * INPUTS][FUNCTION_COUNT][2];
#pragma omp target teams distribute parallel for map(from : actual)
    for (int sample = 0; sample < INPUTS * INPUTS; sample++) evaluate(sample, actual[sample]);

    for (int sample = 0; sample < INPUTS * INPUTS; sample++) {
        double expected[FUNCTION_COUNT][2];
        evaluate(sample, expected);
        for (int i = 0; i < 2 * FUNCTION_COUNT; i++) {
            double got = actual[sample][i / 2][i % 2];
            if (is_close(got, expected[i / 2][i % 2], functions[i / 2].error, i % 2)) continue;
            check_fail(__FILE__, __LINE__, "%s%s of %g and %g is %a, not %a", functions[i / 2].name,
                       i % 2 ? "f" : "", inputs[sample / INPUTS], inputs[sample % INPUTS], got,
                       expected[i / 2][i % 2]);
        }
    }
}
