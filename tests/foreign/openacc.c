// An OpenACC program, on the GPU or on the host as ON_GPU says.
#include <omp.h>
#include <openacc.h>

#include "check.h"

enum { COUNT = 1000 };

TEST(a_parallel_loop_runs_with_the_sizes_that_it_asks_for) {
    long sum = 0;
    __attribute__((unused)) volatile int gangs = 3; // The linter does not read the directives.
#pragma acc parallel loop gang worker vector num_gangs(gangs) num_workers(2) reduction(+ : sum)
    for (int i = 1; i <= COUNT; i++) sum += acc_on_device(acc_device_host) == ON_GPU ? 0 : i;
    CHECK_EQ(sum, 500500);
}

// Each directive here passes a list of queues, one of them too long for the registers.
TEST(queues_wait_for_each_other) {
    int values[COUNT];
    int far = 70000; // Too large for a tag of the launch.
#pragma acc enter data create(values) async(1)
#pragma acc parallel loop present(values) async(far) wait(2, 3, 4, 5, 6, 7, 8, 9, 1)
    for (int i = 0; i < COUNT; i++) values[i] = i;
#pragma acc wait(3, far) async(2)
#pragma acc update self(values) async(4) wait(5, 2)
#pragma acc exit data delete (values)wait(6, 4)
    CHECK(acc_async_test(far));
    CHECK_EQ(values[COUNT - 1], COUNT - 1);
}

TEST(the_routines_see_the_directives_data) {
    int value = 1;
    CHECK_EQ(acc_get_device_type(), ON_GPU ? acc_device_nvidia : acc_device_host);
#pragma acc data copy(value)
    acc_memcpy_to_device(acc_deviceptr(&value), &(int){5}, sizeof value);
    CHECK_EQ(value, 5);
}

// GCC 12 builds device code for only one of OpenMP and OpenACC at a time.
#if !ON_GPU
static int doubled(int value) {
#pragma acc serial copy(value)
    value *= 2;
    return value;
}

TEAM_TEST(each_thread_of_a_team_offloads) {
#pragma omp parallel
    CHECK_EQ(doubled(omp_get_thread_num()), 2 * omp_get_thread_num());
}
#endif
