// The Fibonacci number `count` by its recursive definition, with a task for every call.
#include "harness.h"

static long term(long n) {
    if (n < 2) return n;
    long a, b;
#pragma omp task shared(a)
    a = term(n - 1);
#pragma omp task shared(b)
    b = term(n - 2);
#pragma omp taskwait
    return a + b;
}

BENCHMARK(fibonacci, "ms", 25, 10) {
    long result;
    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    result = term(count);
    double elapsed = ms_since(start);

    long expected = 0, next = 1;
    for (long n = 0; n < count; n++) {
        next += expected;
        expected = next - expected;
    }
    REQUIRE(result == expected);
    return elapsed;
}
