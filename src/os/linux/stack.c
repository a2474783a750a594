#include "os/stack.h"

#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

struct walk {
    const char *lowest;
    struct os_call *calls;
    unsigned count, room;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    struct os_call call = {(void *)_Unwind_GetIP(context), (char *)_Unwind_GetCFA(context)};
    if (call.return_address && call.frame >= walk->lowest) walk->calls[walk->count++] = call;
    return walk->count < walk->room ? _URC_NO_REASON : _URC_END_OF_STACK;
}

unsigned os_stack_calls(const void *lowest, struct os_call calls[], unsigned room) {
    struct walk walk = {lowest, calls, 0, room};
    _Unwind_Backtrace(visit, &walk);
    return walk.count;
}

// For the first thread the C library reads a file.
struct os_stack os_stack_bounds(void) {
    int error = errno;
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
#ifndef __GLIBC__
    // Of the first thread's stack, musl reports only the part that has been used so far.
    struct rlimit limit;
    if (low && syscall(SYS_gettid) == getpid() && !getrlimit(RLIMIT_STACK, &limit)) {
        // The arguments and the environment, above it, may take a quarter of the limit.
        size_t usable = (limit.rlim_cur < 1UL << 30 ? limit.rlim_cur : 1UL << 30) / 4 * 3;
        if (usable > size) {
            low = (char *)low + size - usable;
            size = usable;
        }
    }
#endif
    errno = error;
    return (struct os_stack){low, low ? (char *)low + size : NULL};
}
