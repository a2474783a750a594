// Pointer translation and attachment.
#include <stddef.h>

#include "offload.h"

struct vector {
    int size;
    int *data;
    int after;
};

TEST(captured_pointer_refers_to_the_device_copy) {
    int a[4] = {0}, *inside = &a[2];
#pragma omp target data map(to : a)
    {
#pragma omp target
        *inside = 1;
        CHECK_EQ(a[2], 0);
        CHECK_EQ(on_device(&a[2]), 1);
    }
}

TEST(captured_base_pointer_finds_a_section_further_on) {
    int a[8] = {0}, *p = a;
#pragma omp target data map(to : p[5 : 2])
    {
#pragma omp target
        p[6] = 1;
        CHECK_EQ(a[6], 0);
        CHECK_EQ(on_device(&a[6]), 1);
    }
}

TEST(pointer_to_absent_storage_keeps_its_value) {
    int x = 0, *absent = &x, *null = NULL;
    size_t values[2];
#pragma omp target map(from : values)
    {
        values[0] = (size_t)absent;
        values[1] = (size_t)null;
    }
    CHECK(values[0] == (size_t)&x && values[1] == 0);
    CHECK(!PRESENT(&x));
}

TEST(empty_section_deletes_the_storage_that_it_points_at) {
    int a[4] = {0}, *p = a;
#pragma omp target enter data map(to : p[0 : 4])
    CHECK(PRESENT(a));
#pragma omp target exit data map(delete : p[0 : 0])
    CHECK(!PRESENT(a));
}

TEST(member_pointer_is_attached_and_the_host_keeps_its_own) {
    int data[4] = {1, 2, 3, 4};
    struct vector v = {4, data, 0};
#pragma omp target map(tofrom : v) map(to : v.data[1 : 3])
    {
        v.after = v.data[3];
        v.data[3] = v.size = 0;
    }
    CHECK(v.data == data && v.after == 4 && v.size == 0);
    CHECK_EQ(data[3], 4);
}

TEST(pointer_is_attached_when_its_pointee_comes_later) {
    int data[2] = {1, 2};
    struct vector v = {2, data, 0};
#pragma omp target enter data map(to : v)
#pragma omp target enter data map(to : v.data[0 : 2])
#pragma omp target
    v.data[1] = 5;
    CHECK_EQ(data[1], 2);
#pragma omp target exit data map(from : v.data[0 : 2])
#pragma omp target exit data map(from : v)
    CHECK(data[1] == 5 && v.data == data);
}

TEST(pointer_is_attached_to_a_pointee_that_came_first) {
    int data[2] = {1, 2};
    struct vector v = {2, data, 0};
#pragma omp target data map(to : data)
    {
#pragma omp target map(to : v, v.data[0 : 0])
        v.data[1] = 5;
        CHECK(data[1] == 2 && on_device(&data[1]) == 5);
    }
}

TEST(pointer_is_not_attached_if_it_and_its_pointee_were_present) {
    int data[2] = {1, 2};
    struct vector v = {2, data, 0};
    size_t seen = 0;
#pragma omp target data map(to : v, data)
    {
#pragma omp target map(to : v.data[0 : 2]) map(from : seen)
        seen = (size_t)v.data;
        CHECK(seen == (size_t)data && seen != (size_t)omp_get_mapped_ptr(data, 0));
    }
}

TEST(update_leaves_attached_pointers_alone_on_both_sides) {
    int data[2] = {1, 2};
    struct vector v = {2, data, 0};
#pragma omp target data map(to : v, v.data[0 : 2])
    {
        v.size = 1;
#pragma omp target update to(v)
#pragma omp target
        v.after = v.data[v.size]++;
#pragma omp target update from(v)
        CHECK(v.data == data && v.after == 2 && data[1] == 2);
    }
}

TEST(pointer_is_attached_again_to_a_new_pointee) {
    int first = 1, second = 2;
    struct vector v = {1, &first, 0};
#pragma omp target data map(tofrom : v)
    {
#pragma omp target map(to : v.data[0 : 1])
        v.after += v.data[0]++;
        v.data = &second;
#pragma omp target map(to : v.data[0 : 1])
        v.after += 10 * v.data[0]++;
    }
    CHECK(v.after == 21 && v.data == &second && first == 1 && second == 2);
}

TEST(rows_of_a_pointer_array_are_attached_in_any_order) {
    enum { ROWS = 40 };
    int cells[ROWS][2], *storage[ROWS], **rows = storage, sum = 0;
    for (int i = 0; i < ROWS; i++) fill_from(i, rows[i] = cells[i], 2);
#pragma omp target enter data map(to : rows[0 : ROWS])
    for (int i = 0; i < ROWS; i++) {
        int row = i * 7 % ROWS;
#pragma omp target enter data map(to : rows[row][0 : 2])
    }
#pragma omp target map(tofrom : sum)
    for (int i = 0; i < ROWS; i++) sum += rows[i][1]++;
    for (int i = 0; i < ROWS; i++) {
#pragma omp target exit data map(release : rows[i][0 : 2])
    }
#pragma omp target exit data map(from : rows[0 : ROWS])
    CHECK_EQ(sum, ROWS * (ROWS + 1) / 2);
    for (int i = 0; i < ROWS; i++) CHECK(rows[i] == cells[i] && cells[i][1] == i + 1);
}

TEST(use_device_ptr_gives_the_device_base) {
    int a[8] = {0}, *p = a, *there = NULL;
#pragma omp target data map(to : p[2 : 4]) use_device_ptr(p)
    there = p;
    CHECK(there != a && p == a);
#pragma omp target data map(to : a)
    {
#pragma omp target data use_device_ptr(p)
        {
#pragma omp target is_device_ptr(p)
            p[3] = 1;
        }
        CHECK(a[3] == 0 && on_device(&a[3]) == 1);
    }
}

TEST(use_device_ptr_of_absent_storage_keeps_the_host_address) {
    int x = 0, *p = &x;
#pragma omp target data use_device_ptr(p)
    CHECK(p == &x && !PRESENT(p));
}

TEST(use_device_addr_gives_the_device_copy) {
    int a[4] = {0}, *host = a;
#pragma omp target data map(to : a)
    {
#pragma omp target data use_device_addr(a)
        {
            CHECK(&a[0] != host && &a[0] == omp_get_mapped_ptr(host, 0));
#pragma omp target has_device_addr(a)
            a[1] = 1;
        }
        CHECK(a[1] == 0 && on_device(&a[1]) == 1);
    }
}
