// usage: busy SECONDS OTHER_THREADS
// Even regions of real work, for so long, beside threads of its own that only spin.
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

static void *spin(void *unused) {
    for (volatile int forever = 1; forever;) continue;
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 3) return EXIT_FAILURE;
    pthread_t thread;
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--)
        if (pthread_create(&thread, NULL, spin, NULL)) abort();
    for (double end = omp_get_wtime() + strtod(argv[1], NULL); omp_get_wtime() < end;) {
#pragma omp parallel
        for (volatile int i = 0; i < 500000; i++) continue;
    }
}
