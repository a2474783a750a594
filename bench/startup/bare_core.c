// Stands in for the core library behind the same stubs, and does only what one_region.c cannot do
// without: it creates a thread. Its system calls are the baseline of the start-up row.
#include <pthread.h>
#include <stdlib.h>

static void (*region)(void *);

static void *run_region(void *data) {
    region(data);
    return NULL;
}

void GOMP_parallel(void (*function)(void *), void *data) {
    pthread_t worker;
    region = function;
    if (pthread_create(&worker, NULL, run_region, data)) abort();
    function(data);
    pthread_join(worker, NULL);
}
