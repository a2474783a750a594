// Unbalanced tree search. The root has `count` children; each other node has four or none, by its
// hash, so that a few subtrees hold most of the nodes. Every node is a task.
#include "harness.h"

enum { BRANCHES = 4, BRANCHING_PER_MILLE = 245, HASH_ROUNDS = 32 };

static uint64_t child_of(uint64_t parent, long index) {
    uint64_t node = parent + (uint64_t)index;
    for (int round = 0; round < HASH_ROUNDS; round++) node = scramble(node);
    return node;
}

static long children_of(uint64_t node) { return node % 1000 < BRANCHING_PER_MILLE ? BRANCHES : 0; }

static long count_nodes(uint64_t node, long children) {
    if (!children) return 1;
    long sizes[children], *size = sizes, total = 1;
    for (long i = 0; i < children; i++) {
#pragma omp task
        {
            uint64_t child = child_of(node, i);
            size[i] = count_nodes(child, children_of(child));
        }
    }
#pragma omp taskwait
    for (long i = 0; i < children; i++) total += sizes[i];
    return total;
}

static long count_nodes_serially(uint64_t node, long children) {
    long total = 1;
    for (long i = 0; i < children; i++) {
        uint64_t child = child_of(node, i);
        total += count_nodes_serially(child, children_of(child));
    }
    return total;
}

BENCHMARK(tree_search, "ms", 2000, 10) {
    long nodes;
    int64_t start = now_ns();
#pragma omp parallel
#pragma omp single
    nodes = count_nodes(0, count);
    double elapsed = ms_since(start);
    REQUIRE(nodes == count_nodes_serially(0, count));
    benchmark_note("%ld nodes", nodes);
    return elapsed;
}
