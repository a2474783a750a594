// Stands for a runtime that a package bundles: report.c links to it, and runs with one thread.
void GOMP_parallel(void (*region)(void *), void *data) { region(data); }
int omp_get_num_threads(void) { return 1; }
int omp_get_thread_num(void) { return 0; }
