// `target update`, contiguous and strided.
#include <string.h>

#include "offload.h"

TEST(update_copies_only_its_section) {
    int a[4] = {0};
#pragma omp target data map(to : a)
    {
        fill_from(1, a, 4);
#pragma omp target update to(a[1 : 2])
        CHECK(on_device(&a[0]) == 0 && on_device(&a[2]) == 3 && on_device(&a[3]) == 0);
#pragma omp target update from(a[2 : 2])
        CHECK(a[0] == 1 && a[2] == 3 && a[3] == 0);
    }
}

TEST(update_passes_over_absent_storage) {
    int x = 1;
#pragma omp target update from(x)
#pragma omp target update to(x)
    CHECK(x == 1 && !PRESENT(&x));
}

TEST(update_copies_each_part_that_is_present) {
    int a[9] = {0}, *first = a, *second = a;
#pragma omp target data map(to : first[1 : 2]) map(to : second[5 : 2])
    {
        fill_from(1, a, 9);
#pragma omp target update from(a)
    }
    const int expected[9] = {1, 0, 0, 4, 5, 0, 0, 8, 9};
    CHECK(memcmp(a, expected, sizeof a) == 0);
}

enum { PLANES = 4, ROWS = 6, COLUMNS = 8, CELLS = PLANES * ROWS * COLUMNS };
static int cube[PLANES][ROWS][COLUMNS];

struct range {
    int first, count, step;
};

static bool selects(struct range range, int index) {
    int distance = index - range.first;
    return distance >= 0 && distance % range.step == 0 && distance / range.step < range.count;
}

// Updates a section in each direction, and checks that just its cells have crossed.
static void check_section(struct range p, struct range r, struct range c) {
    int *cells = &cube[0][0][0], sent[CELLS];
    memset(cube, 0, sizeof cube);
#pragma omp target data map(to : cube)
    {
        fill_from(1, cells, CELLS);
        // clang-format off
#pragma omp target update to(cube[p.first:p.count:p.step][r.first:r.count:r.step][c.first:c.count:c.step])
        omp_target_memcpy(sent, omp_get_mapped_ptr(cube, 0), sizeof cube, 0, 0, omp_get_initial_device(), 0);
        fill_from(-CELLS, cells, CELLS);
#pragma omp target update from(cube[p.first:p.count:p.step][r.first:r.count:r.step][c.first:c.count:c.step])
        // clang-format on
    }
    for (int i = 0; i < CELLS; i++) {
        bool selected = selects(p, i / (ROWS * COLUMNS)) && selects(r, i / COLUMNS % ROWS) &&
                        selects(c, i % COLUMNS);
        CHECK_EQ(sent[i], selected ? i + 1 : 0);
        CHECK_EQ(cells[i], selected ? i + 1 : i - CELLS);
    }
}

TEST(strided_update_of_an_interior) {
    check_section((struct range){1, 2, 1}, (struct range){1, 4, 1}, (struct range){1, 6, 1});
}

TEST(strided_update_of_a_column) {
    check_section((struct range){2, 1, 1}, (struct range){1, 4, 1}, (struct range){7, 1, 1});
}

TEST(strided_update_with_steps_from_zero) {
    check_section((struct range){0, 2, 2}, (struct range){0, 2, 3}, (struct range){0, 4, 2});
}

TEST(strided_update_with_a_step_and_an_offset_in_the_last_dimension) {
    check_section((struct range){0, 4, 1}, (struct range){2, 3, 1}, (struct range){1, 3, 3});
}

TEST(strided_update_of_the_odd_planes_and_rows) {
    check_section((struct range){1, 2, 2}, (struct range){0, 6, 1}, (struct range){0, 8, 1});
    check_section((struct range){0, 4, 1}, (struct range){1, 3, 2}, (struct range){0, 8, 1});
}

TEST(strided_update_of_nothing) {
    check_section((struct range){0, 2, 1}, (struct range){0, 0, 1}, (struct range){0, 4, 2});
}

TEST(strided_update_through_a_pointer) {
    int a[8] = {0}, *p = a;
#pragma omp target data map(to : p[0 : 8])
    {
        fill_from(1, a, 8);
#pragma omp target update to(p[0 : 3 : 3])
        for (int i = 0; i < 8; i++) CHECK_EQ(on_device(&a[i]), i % 3 == 0 ? i + 1 : 0);
    }
}
