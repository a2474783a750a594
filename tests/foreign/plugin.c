// A library with device code, or without if it is built so.
#include <omp.h>

int count_threads(void) {
    int count = 0;
#pragma omp target map(count)
#pragma omp parallel num_threads(3) reduction(+ : count)
    count++;
    return count;
}

// Whether the routines and the constructs agree that there is a device.
int has_device(void) {
    int value = 1;
#pragma omp target map(to : value)
    value++;
    return value == 1 && omp_get_num_devices() > 0;
}
