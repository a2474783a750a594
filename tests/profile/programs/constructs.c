// Each construct runs a known number of times. It is also built as a library.
#include <omp.h>

static _Atomic int items;

static void descend(int depth) {
    if (depth == 0) return;
#pragma omp task // @descend
    descend(depth - 1);
#pragma omp taskwait
}

// An optimizing compiler jumps to the runtime here, and leaves no return address.
__attribute__((noinline)) void ends_with_region(void) {
#pragma omp parallel // @tail_call
    items++;
}

int run_constructs(int count) {
    for (int step = 0; step < 3; step++) {
#pragma omp parallel // @region
        {
#pragma omp for schedule(dynamic) // @loop
            for (int i = 0; i < count; i++) {
#pragma omp critical // @critical
                items++;
            }
#pragma omp single
            for (int i = 0; i < count; i++) {
#pragma omp task // @task
                items++;
            }
            items++;
        }
    }
    ends_with_region();
    ends_with_region();
    return items;
}

// The body of each task runs inside that of its parent.
int run_chain(int depth) {
#pragma omp parallel num_threads(1) // @chain
    descend(depth);
    return items;
}

int run_teams(void) {
#pragma omp teams num_teams(2)      // @teams
#pragma omp parallel num_threads(1) // @in_teams
    items++;
    return items;
}
