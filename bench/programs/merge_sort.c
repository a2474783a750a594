// Sorts `count` numbers, with a task for each half all the way down to single numbers.
#include <stdlib.h>

#include "harness.h"

static void merge(const uint32_t *from, long middle, long size, uint32_t *into) {
    long left = 0, right = middle;
    while (left < middle && right < size)
        *into++ = from[left] <= from[right] ? from[left++] : from[right++];
    while (left < middle) *into++ = from[left++];
    while (right < size) *into++ = from[right++];
}

// Both arrays start with the same contents, and change roles at each level.
static void sort(uint32_t *into, uint32_t *spare, long size) {
    if (size < 2) return;
    long middle = size / 2;
#pragma omp task
    sort(spare, into, middle);
#pragma omp task
    sort(spare + middle, into + middle, size - middle);
#pragma omp taskwait
    merge(spare, middle, size, into);
}

BENCHMARK(merge_sort, "ms", 100000, 100) {
    uint32_t *numbers = allocate(2 * count, sizeof *numbers), *spare = numbers + count;
    uint64_t fingerprint = 0;
    for (long i = 0; i < count; i++) {
        numbers[i] = spare[i] = (uint32_t)scramble(scramble(i));
        fingerprint += scramble(numbers[i]);
    }

    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    sort(numbers, spare, count);
    double elapsed = ms_since(start);

    for (long i = 0; i < count; i++) {
        REQUIRE(i == 0 || numbers[i - 1] <= numbers[i]);
        fingerprint -= scramble(numbers[i]);
    }
    REQUIRE(fingerprint == 0);
    free(numbers);
    return elapsed;
}
