// A program without a region has no image, and still maps data to a device for others to use.
#include <omp.h>

#include "check.h"

PROCESS_TEST(the_routines_find_the_device, "OMP_NUM_THREADS=1") {
    CHECK_EQ(omp_get_num_devices(), 1);
}

PROCESS_TEST(the_constructs_find_the_device, "OMP_NUM_THREADS=1") {
    int value = 1;
    int *pointer = &value;
#pragma omp target data map(value) use_device_ptr(pointer)
    {
        CHECK(pointer != &value);
        omp_target_memcpy(pointer, &(int){5}, sizeof value, 0, 0, 0, omp_get_initial_device());
        CHECK_EQ(value, 1);
    }
    CHECK_EQ(value, 5);
}
