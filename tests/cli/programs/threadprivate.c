// A library with a large and strictly aligned threadprivate array, and a program that uses it.
#include <stdint.h>

enum { LENGTH = 100000, ALIGNMENT = 4096 };
extern double scratch[LENGTH];
#pragma omp threadprivate(scratch)

#if defined LIBRARY || defined BOTH
_Alignas(ALIGNMENT) double scratch[LENGTH] = {7};
#endif

#ifndef LIBRARY
int main(void) {
    int sound = 0;
#pragma omp parallel num_threads(3) reduction(+ : sound)
    {
        volatile uintptr_t address = (uintptr_t)scratch;
        sound += address % ALIGNMENT == 0 && scratch[0] == 7 && ++scratch[LENGTH - 1] == 1;
    }
    return sound != 3;
}
#endif
