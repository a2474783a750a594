// Code from another file and from a shared library.
#include "device_check.h"

void store_five(int *cell);
int count_threads_in_library(int teams, int threads);

DEVICE_TEST(a_program_and_its_library_each_run_their_kernels) {
    CHECK_EQ(count_threads_in_library(3, 35), 105);
#pragma omp target parallel num_threads(2)
    CHECK_MODE(SPMD);
    CHECK_EQ(count_threads_in_library(2, 1), 2);
}

DEVICE_TEST(a_function_of_another_file_writes_a_shared_local) {
#pragma omp target
    {
        int cell = 0;
        store_five(&cell);
#pragma omp parallel
        {
            CHECK_MODE(CONVERTIBLE);
            CHECK_EQ(cell, 5);
        }
    }
}
