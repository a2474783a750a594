// A shared library with a kernel of its own.
#include <omp.h>

// Says whether it ran on a GPU.
int linked_add(int *x, int amount) {
    int on_gpu = 0;
#pragma omp target map(tofrom : x[0 : 1]) map(from : on_gpu) thread_limit(1)
    {
        *x += amount;
        on_gpu = !omp_is_initial_device();
    }
    return on_gpu;
}
