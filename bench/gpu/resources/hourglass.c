#define DEVICE static inline
#include "hourglass.h"

// The arrays are present on the device.
void hourglass(int n, HOURGLASS_PARAMETERS) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) HOURGLASS(i);
}
