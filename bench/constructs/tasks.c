// The cost of one task, in the common patterns. `count` is the number of tasks.
#include <stdlib.h>

#include "harness.h"

// One thread of a team runs `producer(count)`; the time ends when all tasks have.
static double time_tasks(void (*producer)(long count), long count) {
    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    producer(count);
    return ns_each(start, count);
}

static void require_tally(long count) {
    struct tallies tallies = collect_tallies();
    REQUIRE(tallies.total == count);
    benchmark_note("the busiest thread ran %ld%%", 100 * tallies.largest / count);
}

static void produce_empty_tasks(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task
        tally++;
    }
}

BENCHMARK(task_producer, "ns", 20000, 100) {
    double each = time_tasks(produce_empty_tasks, count);
    require_tally(count);
    return each;
}

// Makes a balanced tree of `count` tasks below the current one.
static void grow_tree(long count) {
    if (count == 0) return;
    long right = count / 2, left = count - right;
#pragma omp task
    {
        tally++;
        grow_tree(left - 1);
    }
    if (right) {
#pragma omp task
        {
            tally++;
            grow_tree(right - 1);
        }
    }
#pragma omp taskwait
}

BENCHMARK(task_tree, "ns", 16382, 62) {
    double each = time_tasks(grow_tree, count);
    require_tally(count);
    return each;
}

// The grid has a border of zeros above and to the left. Each cell is one more than the sum of the
// cells there, which is right only if both were finished first.
enum { COLUMNS = 64, STRIDE = COLUMNS + 1 };
static uint64_t *grid;

static uint64_t *cell_of(long task) {
    return grid + (task / COLUMNS + 1) * STRIDE + task % COLUMNS + 1;
}

static void produce_wavefront(long count) {
    for (long task = 0; task < count; task++) {
        uint64_t *cell = cell_of(task), *above = cell - STRIDE, *left = cell - 1;
#pragma omp task depend(in : above[0], left[0]) depend(out : cell[0])
        *cell = *above + *left + 1;
    }
}

BENCHMARK(task_wavefront, "ns", 64 * COLUMNS, 2 * COLUMNS) {
    grid = allocate((count / COLUMNS + 2) * STRIDE, sizeof *grid);
    double each = time_tasks(produce_wavefront, count);
    for (long task = 0; task < count; task++) {
        const uint64_t *cell = cell_of(task);
        REQUIRE(*cell == cell[-STRIDE] + cell[-1] + 1);
    }
    free(grid);
    return each;
}

static struct {
    _Alignas(128) long next;
} chain;

static void produce_chain(long count) {
    long *next = &chain.next;
    for (long i = 0; i < count; i++) {
#pragma omp task depend(inout : next[0])
        REQUIRE((*next)++ == i);
    }
}

BENCHMARK(task_chain, "ns", 5000, 50) {
    chain.next = 0;
    double each = time_tasks(produce_chain, count);
    REQUIRE(chain.next == count);
    return each;
}

static void produce_taskloop(long count) {
#pragma omp taskloop grainsize(1)
    for (unsigned long i = 0; i < (unsigned long)count; i++) tally++;
}

BENCHMARK(taskloop, "ns", 20000, 100) {
    double each = time_tasks(produce_taskloop, count);
    require_tally(count);
    return each;
}
