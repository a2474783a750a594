// A shared library with kernels, and so with a device runtime, of its own.
#include <omp.h>

int count_threads_in_library(int teams, int threads) {
    int count = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : count)
#pragma omp parallel reduction(+ : count)
    count += !omp_is_initial_device();
    return count;
}
