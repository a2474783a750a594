// A program that clang 19 built for its x86-64 device, which only LLVM's libomptarget has.
#include "deferred_work.h"

TEST(teams_on_that_device_run_on_heddle_s_threads) {
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 1; i <= 1000; i++) sum += i;
    CHECK_EQ(sum, 500500);
}
