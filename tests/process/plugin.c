// A library that uses OpenMP, in its constructor and destructor too, for a program that does not.
#include <omp.h>
#include <stdlib.h>

int plugin_team_size(int threads) {
    int members = 0;
#pragma omp parallel num_threads(threads)
#pragma omp task shared(members)
#pragma omp critical(plugin)
    members++;
    return members;
}

int plugin_max_threads(void) { return omp_get_max_threads(); }

// These run while the loader holds its lock.
__attribute__((constructor, destructor)) static void work_while_loading(void) {
    if (getenv("WORK_WHILE_LOADING") && plugin_team_size(3) != 3) abort();
}
