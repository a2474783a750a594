// Stands for a memory tracker, which wraps malloc and keeps a thread-local count.
#include <stdlib.h>

void *plain_malloc(size_t size) __asm__("__libc_malloc");

_Thread_local long calls;

void *malloc(size_t size) {
    calls++;
    return plain_malloc(size);
}
