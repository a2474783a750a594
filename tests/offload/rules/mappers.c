// User-defined mappers.
#include "offload.h"

struct list {
    int length;
    int *values;
    int unmapped;
};
#pragma omp declare mapper(struct list l) map(l.length, l.values[0 : l.length])
#pragma omp declare mapper(read_only : struct list l) map(to : l, l.values[0 : l.length])

struct pair {
    struct list left, right;
};
#pragma omp declare mapper(struct pair p) map(p.left, p.right)

TEST(default_mapper_maps_the_pointee) {
    int values[2] = {1, 2};
    struct list l = {2, values, 0};
#pragma omp target data map(l)
    {
        CHECK(!PRESENT(&l.unmapped));
#pragma omp target
        l.values[l.length - 1] = 5;
        CHECK_EQ(values[1], 2);
    }
    CHECK(values[1] == 5 && l.values == values && !PRESENT(values));
}

TEST(named_mapper_keeps_its_own_map_types) {
    int values[2] = {1, 2}, seen = 0;
    struct list l = {2, values, 0};
#pragma omp target map(mapper(read_only), tofrom : l) map(from : seen)
    seen = l.values[1]++;
    CHECK(seen == 2 && values[1] == 2);
}

TEST(mapper_maps_each_element_of_an_array) {
    enum { COUNT = 50 };
    int values[COUNT][2], sum = 0;
    struct list lists[COUNT];
    for (int i = 0; i < COUNT; i++) {
        fill_from(i, values[i], 2);
        lists[i] = (struct list){2, values[i], 0};
    }
#pragma omp target enter data map(to : lists[0 : COUNT])
#pragma omp target map(tofrom : sum) map(alloc : lists[0 : COUNT])
    for (int i = 0; i < COUNT; i++) sum += lists[i].values[1]++;
    CHECK_EQ(values[7][1], 8);
#pragma omp target exit data map(from : lists[0 : COUNT])
    CHECK_EQ(sum, COUNT * (COUNT + 1) / 2);
    for (int i = 0; i < COUNT; i++)
        CHECK(lists[i].values == values[i] && values[i][1] == i + 2 && !PRESENT(values[i]));
    CHECK(!PRESENT(lists));
}

TEST(mappers_nest) {
    int left = 1, right = 2;
    struct pair p = {{1, &left, 0}, {1, &right, 0}};
#pragma omp target data map(p)
    {
#pragma omp target
        p.left.values[0] += p.right.values[0];
        CHECK_EQ(left, 1);
    }
    CHECK(left == 3 && p.left.values == &left && !PRESENT(&right));
}

TEST(update_goes_through_the_mapper) {
    int value = 1;
    struct list l = {1, &value, 0};
#pragma omp target data map(to : l)
    {
        value = 2;
#pragma omp target update to(l)
        CHECK_EQ(on_device(&value), 2);
        set_on_device(&value, 3);
#pragma omp target update from(l)
        CHECK(value == 3 && l.values == &value);
    }
}

TEST(mapper_passes_on_always) {
    int value = 1;
    struct list l = {1, &value, 0};
#pragma omp target data map(to : l)
    {
        value = 2;
#pragma omp target data map(always, to : l)
        CHECK_EQ(on_device(&value), 2);
    }
}

TEST(mapper_passes_on_delete) {
    int value = 1;
    struct list l = {1, &value, 0};
#pragma omp target enter data map(to : l)
#pragma omp target enter data map(to : l)
#pragma omp target exit data map(delete : l)
    CHECK(!PRESENT(&l) && !PRESENT(&value));
}

TEST(mapper_takes_an_empty_pointee) {
    struct list l = {0, NULL, 0};
    int is_null = 0;
#pragma omp target map(to : l) map(from : is_null)
    is_null = !l.values + l.length++;
    CHECK(is_null == 1 && l.length == 0);
}
