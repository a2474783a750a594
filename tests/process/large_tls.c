// A program whose threadprivate data is larger than its workers' stacks.
#include "support.h"

enum { MIB = 1 << 20 };

static char table[12 * MIB];
#pragma omp threadprivate(table)

static void check_stack_of_workers(size_t wanted) {
#pragma omp parallel num_threads(3)
    {
        pthread_attr_t attributes;
        void *lowest;
        size_t size;
        CHECK_EQ(omp_get_num_threads(), 3);
        CHECK_EQ(table[omp_get_thread_num()]++, 0);
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
        if (omp_get_thread_num() != 0) CHECK((size_t)((char *)&size - (char *)lowest) >= wanted);
    }
}

PROCESS_TEST(threadprivate_data_is_not_taken_out_of_the_stack_size, "OMP_STACKSIZE=4M") {
    check_stack_of_workers(4L * MIB - 8192);
}

PROCESS_TEST(threadprivate_data_larger_than_the_default_stack_leaves_workers_a_stack) {
    check_stack_of_workers(MIB);
}
