// Floating point of quadruple precision. Its arithmetic comes from the compiler's static library.
#pragma once

#ifdef __x86_64__
typedef __float128 quad;
typedef _Complex float __attribute__((mode(TC))) complex_quad;
#else
typedef long double quad;
typedef _Complex long double complex_quad;
#endif
