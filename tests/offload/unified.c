// `requires unified_shared_memory`, on a device that reaches all of the host's memory.
#include "offload.h"

#pragma omp requires unified_shared_memory

int shared_counter = 1;
#pragma omp declare target enter(shared_counter)

TEST(storage_is_used_in_place) {
    int x = 1, y = 1, *unmapped = &y, on_host = 1;
#pragma omp target map(present, to : x) map(alloc : on_host)
    {
        x += ++*unmapped;
        on_host = omp_is_initial_device();
    }
    CHECK(x == 3 && y == 2 && !on_host);
    CHECK(omp_target_is_accessible(&x, sizeof x, 0));
}

TEST(declared_variable_is_the_hosts) {
    shared_counter = 5;
#pragma omp target
    shared_counter++;
    CHECK_EQ(shared_counter, 6);
}

TEST(close_makes_a_copy_that_later_constructs_use) {
    int x = 1;
#pragma omp target data map(close, tofrom : x)
    {
#pragma omp target map(tofrom : x)
        x++;
        CHECK(x == 1 && on_device(&x) == 2);
    }
    CHECK_EQ(x, 2);
}

TEST(device_allocation_is_a_valid_host_pointer) {
    int *cell = omp_target_alloc(sizeof *cell, 0);
#pragma omp target
    *cell = 7;
    CHECK_EQ(*cell, 7);
    omp_target_free(cell, 0);
}
