#include "os/stack.h"

#include <errno.h>
#include <pthread.h>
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
    errno = error;
    return (struct os_stack){low, low ? (char *)low + size : NULL};
}
