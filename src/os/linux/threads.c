#include "os/threads.h"

#include <link.h>
#include <sys/resource.h>

#include "base/atomic.h"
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

static int start(pthread_t *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setstacksize(&attributes,
                                          min_u64(stack_size, SIZE_MAX / 2) + stack_overhead());
    if (!error) error = pthread_create(handle, &attributes, main, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

int os_thread_start(pthread_t *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    int error = start(handle, stack_size, main, argument);
    if (!error || stack_size <= USUAL_STACK) return error;
    error = start(handle, USUAL_STACK, main, argument);
    if (!error)
        WARN_ONCE("the system refused a stack of %zu KiB for a thread; using %d KiB",
                  stack_size >> 10, USUAL_STACK >> 10);
    return error;
}

static bool blocks_none;

void os_never_block_signals(void) { blocks_none = true; }

void os_block_process_signals(sigset_t *previous) {
    static const int open[] = {SIGSEGV, SIGBUS,  SIGFPE,    SIGILL, SIGTRAP, SIGSYS,
                               SIGABRT, SIGPROF, SIGVTALRM, SIGPWR, SIGXCPU};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(open); i++) sigdelset(&blocked, open[i]);
    pthread_sigmask(SIG_BLOCK, blocks_none ? NULL : &blocked, previous);
}

long os_preemption_count(void) {
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) ? 0 : usage.ru_nivcsw;
}
