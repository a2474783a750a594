// Tasks. Sizes are for each thread. Where one thread makes the tasks they compute for a while, or
// else the best runtime would be the one that kept them all to itself.
#include "rounds.h"

enum { TASK_NS = 5000, PRODUCED = 2, LEAVES = 4, PRIORITIES = 4 };

static double time_tasks(void (*round)(int threads), long count, long tasks) {
    double each = time_team_rounds(round, count, 1);
    REQUIRE_TALLIES(count, tasks * omp_get_max_threads());
    return each;
}

static void run_task(void) {
    compute(TASK_NS);
    tally++;
}

static void make_one(int threads) {
    (void)threads;
#pragma omp task
    tally++;
#pragma omp barrier
}

BENCHMARK(task_each, "ns", 2, 1) { return time_tasks(make_one, count, 1); }

static void produce(int threads) {
#pragma omp master
    for (int i = 0; i < PRODUCED * threads; i++) {
#pragma omp task
        run_task();
    }
#pragma omp barrier
}

BENCHMARK(task_producer, "ns", 1, 1) { return time_tasks(produce, count, PRODUCED); }

static void branch(int leaves) {
    if (leaves == 1) {
        run_task();
        return;
    }
#pragma omp task
    branch(leaves / 2);
#pragma omp task
    branch(leaves - leaves / 2);
#pragma omp taskwait
}

static void grow_tree(int threads) {
#pragma omp master
    branch(LEAVES * threads);
#pragma omp barrier
}

BENCHMARK(task_tree, "ns", 1, 1) { return time_tasks(grow_tree, count, LEAVES); }

static void produce_with_priority(int threads) {
#pragma omp master
    for (int i = 0; i < threads; i++) {
#pragma omp task priority(1 + i % PRIORITIES)
        run_task();
    }
#pragma omp barrier
}

BENCHMARK(task_priority, "ns", 1, 1) {
    REQUIRE(omp_get_max_task_priority() >= PRIORITIES);
    return time_tasks(produce_with_priority, count, 1);
}

static void reduce_tasks(int threads) {
#pragma omp master
    {
        long sum = 0;
#pragma omp taskgroup task_reduction(+ : sum)
        for (int i = 0; i < threads; i++) {
#pragma omp task in_reduction(+ : sum)
            {
                run_task();
                sum++;
            }
        }
        REQUIRE(sum == threads);
    }
#pragma omp barrier
}

BENCHMARK(task_reduction, "ns", 1, 1) { return time_tasks(reduce_tasks, count, 1); }
