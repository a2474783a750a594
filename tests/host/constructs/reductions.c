// Reductions of regions and loops.
#include <omp.h>

#include "check.h"

TEAM_TEST(every_operator_reduces) {
    int sum = 1, all = 1, any = 0, low = 1000, high = -1;
    unsigned ored = 0, anded = ~0U, xored = 0;
    double product = 3;
#pragma omp parallel for reduction(+ : sum) reduction(* : product) reduction(&& : all)             \
    reduction(|| : any) reduction(min : low) reduction(max : high) reduction(| : ored)             \
    reduction(& : anded) reduction(^ : xored)
    for (int i = 1; i <= 20; i++) {
        sum += i;
        product *= 2;
        all = all && i != 13;
        any = any || i == 17;
        low = i < low ? i : low;
        high = i > high ? i : high;
        ored |= 1U << i;
        anded &= ~(1U << i);
        xored ^= i;
    }
    CHECK_EQ(sum, 211);
    CHECK_EQ(product, 3 << 20);
    CHECK(!all && any);
    CHECK(low == 1 && high == 20);
    CHECK(ored == 0x1ffffe && anded == ~ored && xored == 20);
}

TEAM_TEST(every_member_sees_the_result_after_a_loop) {
    int sums[20] = {0};
#pragma omp parallel
    for (int round = 0; round < 20; round++) {
#pragma omp for reduction(+ : sums[round : 1]) schedule(dynamic)
        for (int i = 0; i < 10; i++) sums[round] += round;
        CHECK_EQ(sums[round], 10 * round);
    }
}

// A member's part lives on its stack, which the next round overwrites.
TEAM_TEST(a_nowait_reduction_consumes_each_part_before_its_owner_leaves) {
    long first = 0, second = 0;
#pragma omp parallel
    for (int round = 0; round < 30; round++) {
#pragma omp for reduction(+ : first, second) nowait
        for (int i = 0; i < 16; i++) {
            first += round;
            second += i;
        }
    }
    CHECK_EQ(first, 16 * 435);
    CHECK_EQ(second, 30 * 120);
}

TEAM_TEST(an_array_reduces_element_by_element) {
    int histogram[7] = {0};
#pragma omp parallel for reduction(+ : histogram)
    for (int i = 0; i < 70; i++) histogram[i % 7] += i % 7;
    for (int i = 0; i < 7; i++) CHECK_EQ(histogram[i], 10 * i);
}

struct extent {
    int low, high;
};

static struct extent widen(struct extent a, struct extent b) {
    return (struct extent){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

#pragma omp declare reduction(widen : struct extent : omp_out = widen(omp_out, omp_in))            \
    initializer(omp_priv = (struct extent){1000, -1000})

TEAM_TEST(a_declared_reduction_uses_its_combiner_and_initializer) {
    struct extent extent = {50, 50};
#pragma omp parallel for reduction(widen : extent)
    for (int i = 10; i < 90; i++) extent = widen(extent, (struct extent){i, i});
    CHECK(extent.low == 10 && extent.high == 89);
}

TEAM_TEST(a_reduction_runs_inside_another) {
    int total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < 9; i++) {
        int inner = 0;
#pragma omp parallel for reduction(+ : inner) num_threads(1)
        for (int j = 0; j < 5; j++) inner += j;
        total += inner;
    }
    CHECK_EQ(total, 90);
}
