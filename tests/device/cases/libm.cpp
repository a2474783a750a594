// libm on the device, against the host's. It needs the CUDA toolkit.
#include "device_check.h"

#include <cmath>
#include <complex>

extern "C" {
double cabs(_Complex double);
// clang-format off
#define C_FUNCTIONS(X)                                                                             \
    X(cexp) X(clog) X(csqrt) X(csin) X(ccos) X(ctan) X(csinh) X(ccosh) X(ctanh) X(casin)           \
    X(cacos) X(catan) X(casinh) X(cacosh) X(catanh)
// clang-format on
#define DECLARE(name) _Complex double name(_Complex double);
C_FUNCTIONS(DECLARE)
}

enum { RESULTS = 40 };

static void evaluate(double x, double y, std::complex<double> *results) {
    double (*volatile function)(double) = ::cos;
    int whole = static_cast<int>(x * 10);
    std::complex<double> z(x, y);
    for (double value : {std::sin(x), std::exp(y), std::pow(2.5, x), std::atan2(y, x), std::erf(x),
                         std::fmod(100.25, x), function(y), std::exp(whole), std::sin(whole),
                         std::log(whole * whole), std::abs(z)})
        *results++ = value;
    for (std::complex<double> value : {std::exp(z), std::sqrt(z), std::pow(z, 3), 1.0 / z})
        *results++ = value;
    _Complex double c = {x, y};
#define EVALUATE(name) *results++ = {__real__ name(c), __imag__ name(c)};
    C_FUNCTIONS(EVALUATE)
    *results = cabs(c);
}

DEVICE_TEST(real_and_complex_functions_agree_with_the_host) {
    static const double points[4][2] = {{0.7, 0.2}, {-1.9, 0.6}, {-0.3, -2.4}, {3.1, -0.8}};
    std::complex<double> device[4][RESULTS], host[RESULTS];
#pragma omp target parallel for num_threads(4) map(to : points)
    for (int i = 0; i < 4; i++) {
        CHECK_MODE(SPMD);
        evaluate(points[i][0], points[i][1], device[i]);
    }
    for (int i = 0; i < 4; i++) {
        evaluate(points[i][0], points[i][1], host);
        for (int k = 0; k < RESULTS; k++)
            if (!(std::abs(device[i][k] - host[k]) <= 1e-13 * std::abs(host[k])))
                check_fail(__FILE__, __LINE__, "result %d differs at point %d", k, i);
    }
}
