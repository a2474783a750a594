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

// Checks that just the section's cells have crossed, first to the device and then back.
static void check_crossed(const int *sent, struct range p, struct range r, struct range c) {
    const int *cells = &cube[0][0][0];
    for (int i = 0; i < CELLS; i++) {
        bool selected = selects(p, i / (ROWS * COLUMNS)) && selects(r, i / COLUMNS % ROWS) &&
                        selects(c, i % COLUMNS);
        CHECK_EQ(sent[i], selected ? i + 1 : 0);
        CHECK_EQ(cells[i], selected ? i + 1 : i - CELLS);
    }
}

#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)
#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define SECTION(first, count, step) [first:count:step]
#define RANGE(...) ((struct range){__VA_ARGS__})

// Each argument is (first, count, step).
#define CHECK_SECTION(p, r, c)                                                                     \
    do {                                                                                           \
        int sent[CELLS];                                                                           \
        memset(cube, 0, sizeof cube);                                                              \
        PRAGMA(omp target data map(to : cube)) {                                                   \
            fill_from(1, &cube[0][0][0], CELLS);                                                   \
            PRAGMA(omp target update to(cube SECTION p SECTION r SECTION c))                       \
            omp_target_memcpy(sent, omp_get_mapped_ptr(cube, 0), sizeof cube, 0, 0,                \
                              omp_get_initial_device(), 0);                                        \
            fill_from(-CELLS, &cube[0][0][0], CELLS);                                              \
            PRAGMA(omp target update from(cube SECTION p SECTION r SECTION c))                     \
        }                                                                                          \
        check_crossed(sent, RANGE p, RANGE r, RANGE c);                                            \
    } while (0)

TEST(strided_update_of_an_interior) { CHECK_SECTION((1, 2, 1), (1, 4, 1), (1, 6, 1)); }

TEST(strided_update_of_a_column) { CHECK_SECTION((2, 1, 1), (1, 4, 1), (7, 1, 1)); }

TEST(strided_update_with_steps_from_zero) { CHECK_SECTION((0, 2, 2), (0, 2, 3), (0, 4, 2)); }

TEST(strided_update_with_a_step_and_an_offset_in_the_last_dimension) {
    CHECK_SECTION((0, 4, 1), (2, 3, 1), (1, 3, 3));
}

TEST(strided_update_of_the_odd_planes_and_rows) {
    CHECK_SECTION((1, 2, 2), (0, 6, 1), (0, 8, 1));
    CHECK_SECTION((0, 4, 1), (1, 3, 2), (0, 8, 1));
}

TEST(strided_update_with_lengths_known_at_run_time) {
    for (int length = 0; length <= 4; length++) {
        CHECK_SECTION((1, 2, 1), (0, 1, 1), (0, length, 2));
        CHECK_SECTION((0, length, 1), (0, 2, 2), (1, 2, 1));
        CHECK_SECTION((2, 1, 1), (0, 1, 2), (0, 2 * length, 1));
    }
}

TEST(strided_update_of_a_member) {
    struct {
        int before, a[8];
    } s = {0};
#pragma omp target data map(to : s)
    {
        fill_from(1, s.a, 8);
#pragma omp target update to(s.a[1 : 3 : 3])
        for (int i = 0; i < 8; i++) CHECK_EQ(on_device(&s.a[i]), i % 3 == 1 ? i + 1 : 0);
    }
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

TEST(strided_update_with_an_offset_and_a_step_in_an_outer_dimension) {
    CHECK_SECTION((0, 1, 1), (1, 2, 2), (0, 8, 1));
}

TEST(strided_update_with_a_step_known_at_run_time) {
    for (int step = 1; step <= 2; step++) CHECK_SECTION((1, 2, step), (0, 2, step), (1, 3, step));
}

static int cells_set(void) {
    int count = 0;
    for (int i = 0; i < CELLS; i++) count += on_device(&cube[0][0][0] + i) != 0;
    return count;
}

TEST(strided_update_with_subscripts_and_lengths_left_out) {
    memset(cube, 0, sizeof cube);
#pragma omp target data map(to : cube)
    {
        fill_from(1, &cube[0][0][0], CELLS);
#pragma omp target update to(cube[2][1 : 3][6])
        CHECK(cells_set() == 3 && on_device(&cube[2][3][6]) == cube[2][3][6]);
#pragma omp target update to(cube[3 : 1][5][1 : : 3])
#pragma omp target update to(cube[0 : PLANES][0][0])
        CHECK(cells_set() == 10 && on_device(&cube[3][5][7]) == cube[3][5][7]);
    }
}

TEST(strided_update_of_a_member_among_others) {
    struct {
        int first, rest[8];
    } s = {0};
#pragma omp target data map(to : s)
    {
        fill_from(1, s.rest, 8);
        s.first = 9;
#pragma omp target update to(s.first, s.rest[1 : 3 : 2])
        CHECK(on_device(&s.first) == 9 && on_device(&s.rest[3]) == 4 && !on_device(&s.rest[4]));
    }
}

static __attribute__((noinline)) void send_column_later(int rows, int (*grid)[rows], int *gate) {
#pragma omp target update to(grid[0 : rows][1]) nowait depend(in : gate[0])
}

TEST(deferred_strided_update_of_a_variable_length_array_outlives_its_frame) {
    int grid[3][3] = {0}, gate = 0;
#pragma omp target data map(to : grid)
    {
        fill_from(1, &grid[0][0], 9);
#pragma omp target nowait map(gate) depend(out : gate)
        gate++;
        send_column_later(3, grid, &gate);
#pragma omp taskwait
        for (int i = 0; i < 9; i++) CHECK_EQ(on_device(&grid[0][0] + i), i % 3 == 1 ? i + 1 : 0);
    }
}

struct cell {
    int *value;
};
#pragma omp declare mapper(deep : struct cell c) map(c, c.value[0 : 1])

TEST(strided_update_uses_the_mapper) {
    int values[4] = {0};
    struct cell cells[4] = {{values}, {values + 1}, {values + 2}, {values + 3}};
#pragma omp target data map(mapper(deep), to : cells[0 : 4])
    {
        fill_from(1, values, 4);
#pragma omp target update to(mapper(deep) : cells[1 : 2 : 2])
        for (int i = 0; i < 4; i++) CHECK_EQ(on_device(&values[i]), i % 2 ? i + 1 : 0);
    }
}
