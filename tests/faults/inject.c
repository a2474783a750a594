#include "inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_long calls;
static atomic_bool injected;

bool fault_was_injected(void) { return atomic_load(&injected); }

static bool must_fail(char kind) {
    char *fault = getenv("FAULT");
    if (!fault || *fault != kind) return false;
    long first = strtol(fault + 1, &fault, 10), call = atomic_fetch_add(&calls, 1) + 1;
    bool repeat = strtol(fault, NULL, 10);
    if (call < first || (call > first && !repeat)) return false;
    atomic_store(&injected, true);
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
void *malloc(size_t size) { return must_fail('m') ? NULL : __libc_malloc(size); }

void *calloc(size_t count, size_t size) {
    return must_fail('m') ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return must_fail('m') ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return must_fail('m') ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    void *allocated = aligned_alloc(alignment, size);
    if (!allocated) return ENOMEM;
    *block = allocated;
    return 0;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    return must_fail('t') ? EAGAIN : create(thread, attributes, body, argument);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
