// A generic kernel with shared locals, a barrier, a nested region and a reduction. The call through
// a pointer keeps OpenMPOpt from converting it to SPMD.
#include <omp.h>

#pragma omp begin declare target
static int twice(int x) { return 2 * x; }
static int (*volatile opaque)(int) = twice;
#pragma omp end declare target

void generic(int *out) {
#pragma omp target teams num_teams(2) thread_limit(64) map(out[ : 130])
    {
        int base = opaque(omp_get_team_num());
        int values[8] = {0};
        int *row = &out[omp_get_team_num() * 64];
#pragma omp parallel
        {
            int thread = omp_get_thread_num();
            if (thread < 8) values[thread] = base + thread;
#pragma omp barrier
            row[thread] = values[thread % 8];
#pragma omp parallel
            row[omp_get_ancestor_thread_num(1)] += omp_get_level();
        }
        int sum = 0;
#pragma omp parallel num_threads(32) reduction(+ : sum)
        sum += omp_get_thread_num();
        out[128 + omp_get_team_num()] = sum;
    }
}
