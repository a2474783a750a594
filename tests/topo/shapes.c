// Barriers and reductions on every shape of tree, at every team size from 1 to 70 and at 256.
#include <omp.h>

#include "check.h"

enum { EVERY_SIZE_TO = 70, LARGEST = 256, ROUNDS = 3 };

static void check_team(int size) {
    static int rounds_begun[LARGEST];
    long in_region = 0, in_loop = 0;
    int tasks_run = 0;
#pragma omp parallel num_threads(size) reduction(+ : in_region)
    {
        int self = omp_get_thread_num();
        CHECK_EQ(omp_get_num_threads(), size);
        for (int round = 1; round <= ROUNDS; round++) {
            rounds_begun[self] = round;
#pragma omp barrier
            for (int other = 0; other < size; other++) CHECK_EQ(rounds_begun[other], round);
#pragma omp for reduction(+ : in_loop)
            for (int i = 1; i <= size; i++) in_loop += i;
            CHECK_EQ(in_loop, round * size * (size + 1) / 2);
        }
#pragma omp task shared(tasks_run)
#pragma omp atomic
        tasks_run++;
#pragma omp barrier
        CHECK_EQ(tasks_run, size);
        in_region += (long)(self + 1) * (self + 1);
    }
    CHECK_EQ(in_region, (long)size * (size + 1) * (2 * size + 1) / 6);
}

static void check_every_size(void) {
    for (int size = 1; size <= EVERY_SIZE_TO; size++) check_team(size);
    check_team(LARGEST);
    check_team(EVERY_SIZE_TO / 2);
}

#define MACHINE "HWLOC_SYNTHETIC=package:2 numa:2 l3:2 core:5 pu:2"

PROCESS_TEST(automatic_shape_unbound, "HEDDLE_BARRIER=auto") { check_every_size(); }
PROCESS_TEST(automatic_shape_bound, MACHINE, "OMP_PROC_BIND=close") { check_every_size(); }
PROCESS_TEST(linear_shape, "HEDDLE_BARRIER=linear") { check_every_size(); }
PROCESS_TEST(tree_shape, "HEDDLE_BARRIER=tree") { check_every_size(); }
PROCESS_TEST(hypercube_shape, "KMP_PLAIN_BARRIER_PATTERN=hyper,hyper") { check_every_size(); }

// Scattered threads give the tree that is least like the order of their numbers.
PROCESS_TEST(hierarchical_shape, "HEDDLE_BARRIER=hierarchical", MACHINE, "KMP_AFFINITY=scatter") {
    check_every_size();
}
