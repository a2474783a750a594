// The initializers of these types are all zeroes.
#include "os/mutex.h"

#include "os/windows/system.h"

_Static_assert(sizeof(SRWLOCK) <= sizeof(struct os_mutex), "the system's lock fits");
_Static_assert(sizeof(INIT_ONCE) <= sizeof(struct os_once), "the system's flag fits");

void os_mutex_lock(struct os_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void os_mutex_unlock(struct os_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

static BOOL CALLBACK call(UNUSED INIT_ONCE *once, void *function, UNUSED void **context) {
    ((void (*)(void))function)();
    return TRUE;
}

void os_once(struct os_once *once, void (*function)(void)) {
    InitOnceExecuteOnce((INIT_ONCE *)once, call, (void *)function, NULL);
}
