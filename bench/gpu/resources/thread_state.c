// A kernel that keeps the promise of -fopenmp-assume-no-thread-state, but in which the optimizer
// cannot tell: the region calls through a pointer, and another function of the program changes a
// control variable and opens a region.
#include <omp.h>

#pragma omp begin declare target
static int thread_number(void) { return omp_get_thread_num(); }

static int count_threads(void) {
    int count = 0;
    omp_set_num_threads(8);
#pragma omp parallel reduction(+ : count)
    count++;
    return count;
}

static int (*volatile steps[])(void) = {count_threads, thread_number};
#pragma omp end declare target

void thread_state(int *out) {
#pragma omp target map(out[ : 129])
    {
        out[128] = steps[0]();
#pragma omp parallel
        out[omp_get_thread_num()] = steps[1]() + omp_get_num_threads();
    }
}
