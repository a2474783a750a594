#include "os/threads.h"

#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/cancellation.h"
#include "base/compiler.h"
#include "base/message.h"

enum { USUAL_STACK = 8 << 20, STACK_MARGIN = 64 << 10 };

static int add_tls_size(struct dl_phdr_info *module, UNUSED size_t size, void *total) {
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += module->dlpi_phdr[i].p_memsz + module->dlpi_phdr[i].p_align;
    return 0;
}

// glibc takes static thread-local data out of a thread's stack. Its size is fixed at start-up.
static size_t stack_overhead(void) {
    static _Atomic size_t known;
    size_t total = load_relaxed(&known);
    if (!total) {
        total = STACK_MARGIN;
        dl_iterate_phdr(add_tls_size, &total);
        store_relaxed(&known, total);
    }
    return total;
}

// The child of a fork could not do it: glibc leaves the lock of dl_iterate_phdr held there if
// another thread had it.
__attribute__((constructor)) static void measure_stack_overhead(void) { stack_overhead(); }

size_t os_default_stack_size(void) {
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return max_u64(size, USUAL_STACK);
}

static int start(os_thread *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setstacksize(&attributes,
                                          min_u64(stack_size, SIZE_MAX / 2) + stack_overhead());
    if (!error) error = pthread_create((pthread_t *)handle, &attributes, main, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

bool os_thread_can_start(void) { return true; }

int os_thread_start(os_thread *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    int error = start(handle, stack_size, main, argument);
    if (!error || stack_size <= USUAL_STACK) return error;
    error = start(handle, USUAL_STACK, main, argument);
    if (!error)
        WARN_ONCE("the system refused a stack of %zu KiB for a thread; using %d KiB",
                  stack_size >> 10, USUAL_STACK >> 10);
    return error;
}

void os_thread_join(os_thread handle) {
    HOLD_CANCELLATION();
    pthread_join((pthread_t)handle, NULL);
}
void os_thread_detach(os_thread handle) { pthread_detach((pthread_t)handle); }

bool os_service_start(void *(*main)(void *), void *argument) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t handle;
    int error = pthread_create(&handle, NULL, main, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (!error) pthread_detach(handle);
    return !error;
}

void os_thread_set_name(const char *name) { pthread_setname_np(pthread_self(), name); }
void os_thread_get_name(char *name, size_t size) { pthread_getname_np(pthread_self(), name, size); }

int os_thread_id(void) { return (int)syscall(SYS_gettid); }
uintptr_t os_thread_token(void) { return (uintptr_t)pthread_self(); }
bool os_thread_is_first(void) { return os_thread_id() == getpid(); }

void os_yield(void) { sched_yield(); }

int os_current_cpu(void) { return sched_getcpu(); }

int os_current_node(void) {
    unsigned node;
    return syscall(SYS_getcpu, NULL, &node, NULL) ? -1 : (int)node;
}
