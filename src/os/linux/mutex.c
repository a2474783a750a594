// The initializers of these types are all zeroes, in glibc as in musl.
#include "os/mutex.h"

#include <pthread.h>

#include "base/cancellation.h"

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(struct os_mutex), "the system's mutex fits");
_Static_assert(sizeof(pthread_once_t) <= sizeof(struct os_once), "the system's flag fits");

void os_mutex_lock(struct os_mutex *mutex) { pthread_mutex_lock((pthread_mutex_t *)mutex); }
void os_mutex_unlock(struct os_mutex *mutex) { pthread_mutex_unlock((pthread_mutex_t *)mutex); }

void os_once(struct os_once *once, void (*function)(void)) {
    HOLD_CANCELLATION();
    pthread_once((pthread_once_t *)once, function);
}
