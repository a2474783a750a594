// What clang 22 gets wrong by itself, and Heddle mends while the program is built.
#include "device_check.h"

#include <stdint.h>

enum { WIDTH = 64 };

DEVICE_TEST(team_arrays_beyond_shared_memory_are_one_for_each_team) {
    enum { LENGTH = 4000 };
    int out[2][WIDTH];
#pragma omp target teams distribute num_teams(2) thread_limit(WIDTH) map(from : out)
    for (int team = 0; team < 2; team++) {
        double first[LENGTH], second[LENGTH];
#pragma omp parallel for
        for (int i = 0; i < WIDTH; i++) first[i] = second[LENGTH - 1 - i] = i + team;
#pragma omp parallel for
        for (int i = 0; i < WIDTH; i++) out[team][i] = first[WIDTH - 1 - i] + second[LENGTH - 1];
    }
    for (int i = 0; i < 2 * WIDTH; i++)
        CHECK_EQ(out[i / WIDTH][i % WIDTH], WIDTH - 1 - i % WIDTH + 2 * (i / WIDTH));
}

DEVICE_TEST(a_region_shares_the_firstprivate_array_of_its_target) {
    int weights[3] = {1, 2, 3}, out[WIDTH];
#pragma omp target firstprivate(weights) map(from : out)
    {
        weights[0] = 9;
#pragma omp parallel for
        for (int i = 0; i < WIDTH; i++) out[i] = weights[i % 3];
    }
    CHECK(weights[0] == 1 && out[33] == 9 && out[62] == 3);
}

DEVICE_TEST(threads_of_an_spmd_kernel_share_the_private_variables_of_its_target) {
    int count = 5, seen = 0;
#pragma omp target firstprivate(count) map(seen)
#pragma omp parallel num_threads(40)
    {
        CHECK_MODE(SPMD);
#pragma omp atomic
        count++;
#pragma omp barrier
        if (omp_get_thread_num() == 39) seen = count;
    }
    CHECK(count == 5 && seen == 45);
}

DEVICE_TEST(a_team_private_array_too_large_for_an_spmd_kernel_is_shared) {
    static double tile[7000];
    int out[WIDTH];
#pragma omp target teams num_teams(1) private(tile) map(from : out)
#pragma omp parallel num_threads(WIDTH)
    {
        int own = omp_get_thread_num();
        tile[own * 100] = own;
#pragma omp barrier
        out[own] = tile[(WIDTH - 1 - own) * 100];
    }
    for (int i = 0; i < WIDTH; i++) CHECK_EQ(out[i], WIDTH - 1 - i);
}

DEVICE_TEST(lastprivate_and_linear_come_back_without_a_map_clause_under_any_schedule) {
    int dynamic = 0, chunked = 0, stepped = 1;
#pragma omp target teams distribute parallel for lastprivate(dynamic) schedule(dynamic) num_teams(3)
    for (int i = 0; i < 101; i++) dynamic = i;
#pragma omp target teams distribute parallel for schedule(static, 7) lastprivate(chunked)
    for (int i = 0; i < 202; i++) chunked = i;
#pragma omp target parallel for linear(stepped : 2)
    for (int i = 0; i < 10; i++) stepped += 2;
    CHECK(dynamic == 100 && chunked == 201 && stepped == 21);
}

struct centre {
    float x, y, z;
};
#pragma omp declare reduction(+ : struct centre : omp_out.x += omp_in.x, omp_out.z += omp_in.z)

DEVICE_TEST(reductions_of_odd_sizes_leave_their_neighbours_alone) {
    char bytes[9] = {0}, more[9] = {0};
    short halves[3] = {0};
    double real = 0;
    struct centre centre = {0};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(WIDTH)                  \
    reduction(+ : bytes, real, more, halves, centre)
    for (int i = 0; i < 180; i++)
        bytes[i % 9]++, real++, more[8]--, more[8]++, halves[i % 3]++, centre.z++;
    CHECK(bytes[0] == 20 && bytes[8] == 20 && more[8] == 0 && halves[2] == 60);
    CHECK(real == 180 && centre.x == 0 && centre.z == 180);
}

static int sum_levels(int depth) {
    int own = 0;
#pragma omp parallel num_threads(3)
#pragma omp atomic
    own += depth;
    int below = depth ? sum_levels(depth - 1) : 0;
    return own + below;
}

DEVICE_TEST(each_call_of_a_recursive_function_has_its_own_shared_local) {
    volatile int depth = 4;
    int sum;
#pragma omp target map(from : sum)
    sum = sum_levels(depth);
    CHECK_EQ(sum, 30);
}

static void check_aligned_local(int depth) {
    _Alignas(512) char odd[10];
    char *volatile seen;
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    seen = odd;
    if (depth) check_aligned_local(depth - 1);
    CHECK_EQ((uintptr_t)seen % 512, 0);
}

DEVICE_TEST(a_shared_local_is_aligned_beyond_its_size) {
    volatile int depth = 2;
#pragma omp target
    check_aligned_local(depth);
}

DEVICE_TEST(a_private_copy_is_private_whatever_its_allocator) {
    int cell = 0, out[3][WIDTH];
#pragma omp target teams distribute num_teams(3) map(from : out)                                   \
    uses_allocators(omp_pteam_mem_alloc, omp_large_cap_mem_alloc)
    for (int team = 0; team < 3; team++) {
        int base = team * WIDTH;
#pragma omp allocate(base) allocator(omp_large_cap_mem_alloc)
#pragma omp parallel num_threads(WIDTH) private(cell) allocate(omp_pteam_mem_alloc : cell)
        {
            cell = base + omp_get_thread_num();
#pragma omp barrier
            out[team][omp_get_thread_num()] = cell;
        }
    }
    for (int i = 0; i < 3 * WIDTH; i++) CHECK_EQ(out[i / WIDTH][i % WIDTH], i);
}

DEVICE_TEST(an_untied_task_keeps_its_locals) {
    int out = 0;
#pragma omp target map(out)
#pragma omp task untied shared(out)
    {
        volatile int local = 7;
#pragma omp taskyield
        out = local;
    }
    CHECK_EQ(out, 7);
}

static int sum_in_a_region(void) {
    int cells[3] = {1, 2, 3}, sum = 0;
#pragma omp target teams distribute parallel for firstprivate(cells) reduction(+ : sum)
    for (int i = 0; i < 90; i++) sum += cells[i % 3];
    return sum;
}

DEVICE_TEST(a_target_region_inside_another_shares_its_variables) {
    int sum;
#pragma omp target map(from : sum)
    sum = sum_in_a_region();
    CHECK_EQ(sum, 180);
}

DEVICE_TEST(wide_integers_convert_to_and_from_reals) {
    double real = 0x1p100;
#pragma omp target map(real)
    {
        volatile __int128 wide = (__int128)real;
        real = (double)(wide * 3);
    }
    CHECK(real == 0x3p100);
}

static int ring_is_closed(void) {
    static struct ring {
        struct ring *volatile next;
    } ring = {&ring};
    return ring.next == &ring;
}

DEVICE_TEST(a_variable_may_start_with_its_own_address) {
#pragma omp target
    CHECK(ring_is_closed());
}

DEVICE_TEST(a_combined_loop_ends_at_the_top_of_its_type) {
    int count = 0;
    volatile unsigned length = UINT32_MAX;
#pragma omp target teams distribute parallel for reduction(+ : count) num_teams(3)
    for (unsigned i = length - 500; i < length; i++) count++;
    CHECK_EQ(count, 500);
}

DEVICE_TEST(teams_loop_on_a_line_of_its_own_runs_each_iteration_once) {
    int runs[300] = {0}, sum = 0;
#pragma omp target map(sum)
#pragma omp teams loop reduction(+ : sum) num_teams(2)
    for (int i = 0; i < 300; i++) sum += ++runs[i];
    CHECK(sum == 300 && runs[299] == 1);
}

DEVICE_TEST(a_local_may_be_changed_atomically) {
    int out;
#pragma omp target map(from : out)
    {
        int count = 0;
#pragma omp taskloop shared(count)
        for (int i = 0; i < 5; i++) {
#pragma omp atomic
            count++;
        }
        out = count;
    }
    CHECK_EQ(out, 5);
}

DEVICE_TEST(a_private_copy_is_apart_from_an_original_whose_address_is_taken) {
    int out;
#pragma omp target map(from : out)
    {
        int sum = 5, *volatile original = &sum;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < 9; i++) sum++;
        out = *original;
    }
    CHECK_EQ(out, 14);
}
