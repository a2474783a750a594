// Cases in which Heddle's threads and tasks meet another library's devices.
#pragma once

#include <dlfcn.h>
#include <omp.h>

#include "check.h"

TEST(the_host_is_heddle_and_the_device_has_memory_of_its_own) {
    CHECK(dlsym(RTLD_DEFAULT, "heddle_offload_attach"));
    int value = 1;
#pragma omp target map(to : value)
    value++;
    CHECK_EQ(value, 1);
#pragma omp target map(to : value) if (0)
    value++;
    CHECK_EQ(value, 2);
}

TEST(the_default_device_is_the_one_that_heddle_keeps) {
    int last = omp_get_num_devices() - 1;
    int value = 0;
    CHECK(last > 0);
    CHECK_EQ(omp_get_initial_device(), last + 1);
    omp_set_default_device(last);
#pragma omp target data map(value)
    CHECK(omp_target_is_present(&value, last) && !omp_target_is_present(&value, 0));
    omp_set_default_device(0);
}

TEAM_TEST(deferred_constructs_and_host_tasks_wait_for_each_other) {
    int values[4] = {0};
    int seen = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : values)
        values[0] = 1;
#pragma omp target enter data map(to : values) nowait depend(inout : values)
        for (int i = 1; i < 4; i++) {
#pragma omp target nowait depend(inout : values)
            values[i] = values[i - 1] * (i + 1);
        }
#pragma omp target update from(values[1 : 1]) nowait depend(inout : values)
#pragma omp task depend(inout : values) shared(seen)
        seen = values[1] + values[3];
#pragma omp target exit data map(from : values) nowait depend(inout : values)
    }
    CHECK_EQ(seen, 2);
    CHECK_EQ(values[3], 24);
}

TEAM_TEST(each_thread_has_data_regions_of_its_own) {
#pragma omp parallel
    {
        int own = omp_get_thread_num();
        int other = 0;
#pragma omp target data map(own)
        {
#pragma omp target data map(other) if (0)
#pragma omp target
            other = 0;
#pragma omp barrier
#pragma omp target map(own)
            own += 100;
            CHECK_EQ(own, omp_get_thread_num());
        }
        CHECK_EQ(own + other, omp_get_thread_num() + 100);
    }
}

TEST(device_memory_is_reached_through_the_routines) {
    int host = omp_get_initial_device();
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    int column[2];
    int *memory = omp_target_alloc(sizeof grid, 0);
    CHECK_EQ(omp_target_memcpy(memory, grid, sizeof grid, 0, 0, 0, host), 0);
    CHECK_EQ(omp_target_associate_ptr(grid, memory, sizeof grid, 0, 0), 0);
#pragma omp target
    grid[1][2] *= 10;
    CHECK_EQ(omp_target_disassociate_ptr(grid, 0), 0);
    CHECK_EQ(omp_target_memcpy_rect(column, memory, sizeof(int), 2, (size_t[]){2, 1},
                                    (size_t[]){0, 0}, (size_t[]){0, 2}, (size_t[]){2, 1},
                                    (size_t[]){2, 3}, host, 0),
             0);
    omp_target_free(memory, 0);
    CHECK(column[0] == 3 && column[1] == 60 && grid[1][2] == 6);
}
