// Map types, modifiers and reference counts. Every case in this folder fails if the host and the
// device share memory.
#include "offload.h"

TEST(to_copies_in_and_not_out) {
    int x = 1, seen = 0;
#pragma omp target map(to : x) map(from : seen)
    seen = x++;
    CHECK_EQ(seen, 1);
    CHECK_EQ(x, 1);
    CHECK(!PRESENT(&x));
}

TEST(from_copies_out_only_at_the_end) {
    int x = 1;
#pragma omp target data map(from : x)
    {
        set_on_device(&x, 2);
        CHECK_EQ(x, 1);
    }
    CHECK_EQ(x, 2);
}

TEST(alloc_copies_nothing) {
    int x = 1;
#pragma omp target map(alloc : x)
    x = 2;
    CHECK_EQ(x, 1);
}

TEST(present_storage_is_not_copied_again) {
    int x = 1;
#pragma omp target data map(tofrom : x)
    {
        x = 10;
#pragma omp target map(tofrom : x)
        x++;
        CHECK_EQ(x, 10);
    }
    CHECK_EQ(x, 2);
}

TEST(only_the_last_exit_copies_back) {
    int x = 1;
    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : x)
    }
    set_on_device(&x, 2);
    for (int i = 0; i < 3; i++) {
        CHECK_EQ(x, 1);
        CHECK(PRESENT(&x));
#pragma omp target exit data map(from : x)
    }
    CHECK_EQ(x, 2);
    CHECK(!PRESENT(&x));
}

TEST(release_drops_one_reference_and_delete_all) {
    int x = 1;
    for (int i = 0; i < 3; i++) {
#pragma omp target enter data map(to : x)
    }
    set_on_device(&x, 2);
#pragma omp target exit data map(release : x)
    CHECK(PRESENT(&x));
#pragma omp target exit data map(delete : x)
    CHECK(!PRESENT(&x));
    CHECK_EQ(x, 1);
}

TEST(exit_data_passes_over_absent_storage) {
    int x = 1;
#pragma omp target exit data map(from : x)
    CHECK_EQ(x, 1);
    CHECK(!PRESENT(&x));
}

TEST(always_copies_present_storage) {
    int x = 1;
#pragma omp target data map(to : x)
    {
        x = 10;
#pragma omp target map(always, to : x)
        x++;
        CHECK_EQ(x, 10);
#pragma omp target map(always, from : x)
        x++;
        CHECK_EQ(x, 12);
    }
}

TEST(present_modifier_takes_the_existing_copy) {
    int a[4] = {1, 2, 3, 4}, seen = 0;
#pragma omp target data map(to : a)
    {
        a[2] = 0;
#pragma omp target map(present, to : a[1 : 2]) map(from : seen)
        seen = a[2];
    }
    CHECK_EQ(seen, 3);
}

TEST(close_maps_a_copy) {
    int x = 1;
#pragma omp target map(close, to : x)
    x = 2;
    CHECK_EQ(x, 1);
}

TEST(hold_outlasts_delete) {
    int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
    {
        set_on_device(&x, 2);
#pragma omp target exit data map(delete : x)
#pragma omp target exit data map(from : x)
        CHECK(PRESENT(&x));
        CHECK_EQ(x, 1);
    }
    CHECK_EQ(x, 2);
    CHECK(!PRESENT(&x));
}

TEST(plain_reference_outlasts_hold) {
    int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
    {
#pragma omp target enter data map(to : x)
        set_on_device(&x, 2);
    }
    CHECK_EQ(x, 1);
#pragma omp target exit data map(from : x)
    CHECK_EQ(x, 2);
}

TEST(section_maps_only_its_elements) {
    int a[8];
    fill_from(0, a, 8);
#pragma omp target data map(to : a[2 : 3])
    {
        CHECK(!PRESENT(&a[1]) && PRESENT(&a[2]) && PRESENT(&a[4]) && !PRESENT(&a[5]));
        CHECK_EQ(on_device(&a[4]), 4);
    }
}

TEST(last_exit_copies_back_only_its_own_section) {
    int a[4] = {0};
#pragma omp target enter data map(to : a)
    for (int i = 0; i < 4; i++) set_on_device(&a[i], 1);
#pragma omp target exit data map(from : a[1 : 2])
    CHECK(a[0] == 0 && a[1] == 1 && a[2] == 1 && a[3] == 0);
    CHECK(!PRESENT(a));
}

TEST(implicit_map_takes_the_part_that_is_present) {
    int a[8] = {0};
#pragma omp target data map(tofrom : a[2 : 3])
    {
#pragma omp target
        a[3] = 1;
        CHECK_EQ(a[3], 0);
    }
    CHECK_EQ(a[3], 1);
}

TEST(aliases_in_one_construct_share_a_copy) {
    int a[2] = {1, 2}, *in = a, *out = a, same = 0;
#pragma omp target map(to : in[0 : 2]) map(to : out[0 : 2]) map(from : same)
    {
        out[0] = 5;
        same = in[0] == 5;
    }
    CHECK(same);
    CHECK_EQ(a[0], 1);
    CHECK(!PRESENT(a));
}

TEST(aliases_are_copied_whatever_their_order) {
    int a[2] = {1, 2}, *first = a, *second = a;
#pragma omp target data map(from : first[0 : 2]) map(to : second[0 : 2])
    {
        CHECK_EQ(on_device(&a[1]), 2);
        set_on_device(&a[1], 3);
    }
    CHECK_EQ(a[1], 3);
}

struct record {
    char tag;
    int first[3];
    double middle;
    int last;
};

TEST(members_are_copied_each_by_its_own_type) {
    struct record r = {'r', {1, 2, 3}, 4, 5};
#pragma omp target map(to : r.first[1 : 2]) map(tofrom : r.last)
    {
        r.last += r.first[2];
        r.first[1] = 0;
    }
    CHECK_EQ(r.last, 8);
    CHECK_EQ(r.first[1], 2);
    CHECK(!PRESENT(&r.last));
}

TEST(members_count_as_one_reference) {
    struct record r = {0};
#pragma omp target enter data map(to : r.first, r.last)
    CHECK(!PRESENT(&r.tag));
    set_on_device(&r.last, 1);
#pragma omp target exit data map(from : r.last)
    CHECK_EQ(r.last, 1);
    CHECK(!PRESENT(r.first));
}

TEST(partly_mapped_structure_keeps_members_aligned) {
    struct record r = {'r', {1, 2, 3}, 4, 5};
#pragma omp target data map(to : r.first, r.middle)
    {
        CHECK_EQ(on_device(&r.first[0]), 1);
        CHECK_EQ((size_t)omp_get_mapped_ptr(&r.middle, 0) % _Alignof(double), 0);
    }
}

TEST(firstprivate_is_a_fresh_copy_even_of_present_storage) {
    int a[300], sum = 0;
    char odd[3] = {1, 2, 3};
    struct record r = {'r', {1, 2, 3}, 4, 5};
    fill_from(0, a, 300);
#pragma omp target data map(to : a)
    {
        a[299] = 1000;
#pragma omp target firstprivate(odd, r, a) map(from : sum)
        {
            sum = a[299] + odd[2] + (int)r.middle;
            a[299] = r.last = 0;
        }
        CHECK_EQ(on_device(&a[299]), 299);
    }
    CHECK_EQ(sum, 1007);
    CHECK(a[299] == 1000 && r.last == 5);
}

TEST(false_if_clause_runs_on_the_host_copy) {
    int x = 1, offload = 0;
#pragma omp target data map(to : x)
    {
#pragma omp target map(tofrom : x) if (offload)
        x = 2;
        CHECK_EQ(x, 2);
        CHECK_EQ(on_device(&x), 1);
    }
}
