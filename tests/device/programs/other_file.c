// Compiled by itself, so that its callers see it only at the link.
#pragma omp begin declare target
void store_five(int *cell) { *cell = 5; }
#pragma omp end declare target
