// omp::allocator.
#include <omp.h>

#include "check.h"

#include <list>

TEST(a_container_takes_aligned_nodes_from_an_allocator) {
    struct alignas(256) Item {
        int value;
    };
    std::list<Item, omp::allocator::low_lat_mem<Item>> items(3, Item{7});
    for (const Item &item : items) {
        const Item *volatile address = &item;
        CHECK(address->value == 7 && reinterpret_cast<uintptr_t>(address) % 256 == 0);
    }
}

TEST(a_container_hears_of_failure_by_exception) {
    bool thrown = false;
    try {
        omp::allocator::default_mem<int>().allocate(SIZE_MAX / 2);
    } catch (const std::bad_alloc &) {
        thrown = true;
    }
    CHECK(thrown);
}
