// No OpenMP call may act on a pending pthread_cancel: the thread would be unwound out of the middle
// of the runtime. Code that prints, reads a file or calls a library starts with this.
#pragma once

#ifdef _WIN32
#define HOLD_CANCELLATION() (void)0
#else
#include <pthread.h>

static inline int cancellation_hold(void) {
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

static inline void cancellation_release(int *before) { pthread_setcancelstate(*before, before); }

// Keeps a request pending until the end of the enclosing block.
#define HOLD_CANCELLATION()                                                                        \
    __attribute__((cleanup(cancellation_release), unused)) int cancel_state = cancellation_hold()
#endif
