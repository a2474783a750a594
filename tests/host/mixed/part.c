// Compiled once by GCC and once by clang.
#include "part.h"

#include <omp.h>

static void open_region(int threads, void (*body)(void *), void *argument) {
#pragma omp parallel num_threads(threads)
    body(argument);
}

static int thread_number(void) { return omp_get_thread_num(); }

static void barrier(void) {
#pragma omp barrier
}

static void add_up_to(int count, int *sum) {
#pragma omp for schedule(dynamic, 2) reduction(+ : sum[0 : 1])
    for (int i = 1; i <= count; i++) sum[0] += i;
}

static void count_once(int *count) {
#pragma omp single
    ++*count;
}

static void count_in_critical(int *count) {
#pragma omp critical
    ++*count;
}

static void append_digit_in_task(int *number, int digit) {
#pragma omp task depend(inout : number[0])
    *number = *number * 10 + digit;
}

static void taskwait(void) {
#pragma omp taskwait
}

static void in_critical(void (*body)(void *), void *argument) {
#pragma omp critical
    body(argument);
}

static void in_named_critical(void (*body)(void *), void *argument) {
#pragma omp critical(ledger)
    body(argument);
}

static int test_nest_lock(void *lock) { return omp_test_nest_lock(lock); }

const struct part PART = {
    open_region,       thread_number,        barrier,  add_up_to,   count_once,
    count_in_critical, append_digit_in_task, taskwait, in_critical, in_named_critical,
    test_nest_lock};
