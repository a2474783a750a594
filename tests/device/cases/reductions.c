// Reductions within a team and across teams.
#include "device_check.h"

DEVICE_TEST(a_team_of_any_size_reduces_each_value_once) {
    static const int sizes[] = {1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 100, 991, 1024};
    for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        int threads = sizes[i];
        long sum = 0;
#pragma omp target parallel num_threads(threads) reduction(+ : sum)
        {
            CHECK_MODE(SPMD);
            sum += (1L << 32) + omp_get_thread_num();
        }
        CHECK_EQ(sum, threads * (1L << 32) + threads * (threads - 1) / 2);
    }
}

DEVICE_TEST(every_level_of_the_tree_of_teams_combines_its_records) {
    static const int counts[] = {1, 2, 16, 17, 255, 256, 257, 600, 3};
    for (unsigned i = 0; i < sizeof counts / sizeof *counts; i++) {
        int teams = counts[i], sum = 5, highest = -1;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(2)                  \
    reduction(+ : sum) reduction(max : highest)
        for (int k = 0; k < 1000; k++) {
            CHECK_MODE(SPMD);
            sum += k;
            highest = k > highest ? k : highest;
        }
        CHECK_EQ(sum, 5 + 499500);
        CHECK_EQ(highest, 999);
    }
}

DEVICE_TEST(teams_reduce_in_every_mode) {
    int alone = 0, converted = 0, generic = 0;
#pragma omp target teams distribute num_teams(20) thread_limit(3) reduction(+ : alone)
    for (int i = 0; i < 100; i++) {
        CHECK_MODE(CONVERTIBLE);
        alone += i;
    }
#pragma omp target teams distribute num_teams(20) thread_limit(35) reduction(+ : converted)
    for (int i = 0; i < 25; i++) {
        int row = 0;
#pragma omp parallel for reduction(+ : row)
        for (int j = 0; j < 4; j++) {
            CHECK_MODE(CONVERTIBLE);
            row += 4 * i + j;
        }
        converted += row;
    }
#pragma omp target teams num_teams(20) thread_limit(35) reduction(+ : generic)
    {
        STAY_GENERIC();
        CHECK_MODE(GENERIC);
#pragma omp parallel reduction(+ : generic)
        generic++;
    }
    CHECK_EQ(alone, 4950);
    CHECK_EQ(converted, 4950);
    CHECK_EQ(generic, 20 * 35);
}

DEVICE_TEST(arrays_and_mixed_types_reduce_together) {
    int bins[5] = {0};
    char any = 0;
    double product = 1;
    float least = 1e9F;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(37)                     \
    reduction(+ : bins[ : 5]) reduction(|| : any) reduction(* : product) reduction(min : least)
    for (int i = 0; i < 200; i++) {
        CHECK_MODE(SPMD);
        bins[i % 5]++;
        any = (char)(any || i == 123);
        product *= i % 20 ? 1 : 2;
        least = (float)(300 - i) < least ? (float)(300 - i) : least;
    }
    for (int i = 0; i < 5; i++) CHECK_EQ(bins[i], 40);
    CHECK_EQ(any, 1);
    CHECK_EQ(product, 1024);
    CHECK_EQ(least, 101);
}

// The mark shows whether the combiner was ever handed something that is not a real value.
enum { MARK = 0x5eed };
struct tally {
    int mark, count;
    char largest;
};

static void merge(struct tally *into, const struct tally *from) {
    CHECK(into->mark == MARK && from->mark == MARK);
    into->count += from->count;
    if (from->largest > into->largest) into->largest = from->largest;
}

#pragma omp declare reduction(merge : struct tally : merge(&omp_out, &omp_in))                     \
    initializer(omp_priv = {MARK, 0, 0})

DEVICE_TEST(a_user_defined_combiner_sees_only_real_values) {
    struct tally tally = {MARK, 0, 0};
#pragma omp target teams distribute parallel for num_teams(18) thread_limit(45)                    \
    reduction(merge : tally)
    for (int i = 0; i < 900; i++) {
        CHECK_MODE(SPMD);
        merge(&tally, &(struct tally){MARK, 1, (char)(i % 100)});
    }
    CHECK_EQ(tally.count, 900);
    CHECK_EQ(tally.largest, 99);
}

DEVICE_TEST(a_floating_point_sum_is_the_same_on_every_run) {
    float sums[3] = {0};
    for (int run = 0; run < 3; run++) {
        float sum = 0;
#pragma omp target teams distribute parallel for num_teams(40) thread_limit(3) reduction(+ : sum)
        for (int i = 1; i <= 500; i++) {
            CHECK_MODE(SPMD);
            sum += 1.0F / (float)i;
        }
        sums[run] = sum;
    }
    CHECK(sums[0] > 6.79F && sums[0] < 6.8F);
    CHECK(sums[1] == sums[0] && sums[2] == sums[0]);
}
