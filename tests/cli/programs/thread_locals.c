// Threads that are alive at exit, and whose copies of a library's thread-local variable lie at
// every offset in a page. Each copy holds the only pointer to a block, which is thus no leak.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

void **thread_slot(void);

enum { THREADS = 256, STACK_SIZE = 1 << 18 };
static pthread_barrier_t turn;

static void *hold_a_block(void *number) {
    for (long i = 0; i < (long)number; i++) free(malloc(sizeof(void *)));
    void **slot = thread_slot();
    *slot = malloc(100);
    pthread_barrier_wait(&turn);
    pause();
    return NULL;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_barrier_init(&turn, NULL, 2);
    for (long number = 0; number < THREADS; number++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, hold_a_block, (void *)number)) return 1;
        pthread_barrier_wait(&turn);
    }
}
