// Threadprivate variables that clang leaves to the runtime, under -fnoopenmp-use-tls.
#include <omp.h>

#include "check.h"

#include <atomic>
#include <cstdint>
#include <thread>

namespace {

std::atomic<int> alive;

struct Counted {
    int value = 7;
    Counted() { alive++; }
    ~Counted() { alive--; }
};

struct alignas(512) Aligned {
    int value;
};

Counted counted;
Aligned aligned = {5};
int copied;
#pragma omp threadprivate(counted, aligned, copied)

} // namespace

PROCESS_TEST(a_copy_starts_from_the_initializer_and_persists, "OMP_NUM_THREADS=3") {
    aligned.value = 6;
#pragma omp parallel
    {
        CHECK_EQ(aligned.value, omp_get_thread_num() == 0 ? 6 : 5);
        Aligned *volatile address = &aligned;
        CHECK_EQ(reinterpret_cast<std::uintptr_t>(address) % 512, 0);
        aligned.value = omp_get_thread_num();
    }
#pragma omp parallel
    CHECK_EQ(aligned.value, omp_get_thread_num());
}

TEAM_TEST(copyin_reaches_every_copy) {
    copied = check_threads;
#pragma omp parallel copyin(copied)
    CHECK_EQ(copied++, check_threads);
}

TEST(a_copy_is_constructed_and_ends_with_its_thread) {
    int before = alive;
    std::thread([before] {
        CHECK_EQ(counted.value, 7);
        CHECK_EQ(alive, before + 1);
    }).join();
    CHECK_EQ(alive, before);
}

PROCESS_TEST(a_setting_aligns_the_copies, "KMP_ALIGN_ALLOC=8192") {
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num() > 0) CHECK_EQ(reinterpret_cast<std::uintptr_t>(&copied) % 8192, 0);
}

PROCESS_TEST(a_setting_lets_the_programs_threads_share_the_variable,
             "KMP_FOREIGN_THREADS_THREADPRIVATE=false") {
    copied = 4;
    std::thread([] {
#pragma omp parallel num_threads(2)
        copied += 1 + omp_get_thread_num();
    }).join();
    CHECK_EQ(copied, 5);
}
