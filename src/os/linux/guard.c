// What the kernel keeps for the process and for each of its threads.
#include "os/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/context.h"
#include "os/linux/bare_syscall.h"

// These come from a fault or from the thread's own call, or they may go to any thread anyway.
static bool is_harmless(int number) {
    static const int harmless[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,   SIGTRAP, SIGSYS,  SIGABRT,
                                   SIGPIPE, SIGXFSZ, SIGXCPU, SIGHUP,   SIGINT,  SIGQUIT, SIGTERM,
                                   SIGCHLD, SIGTSTP, SIGCONT, SIGWINCH, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (number == harmless[i]) return true;
    return number >= 32 && number < SIGRTMIN; // The C library's own.
}

// A folded member's system calls raise SIGSYS, which would end the process where it is blocked.
static bool handler_is_in_the_way(int number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN)
        return false;
    return !is_harmless(number) || (number != SIGSYS && sigismember(&action.sa_mask, SIGSYS));
}

// Libraries remember for each thread how they have configured the tiles of Intel's AMX.
static bool may_use_tiles(void) {
#ifdef __x86_64__
    enum { GET_PERMITTED_STATE = 0x1022, TILE_DATA = 18 };
    uint64_t permitted = 0;
    bare_syscall(SYS_arch_prctl, GET_PERMITTED_STATE, (long)&permitted, 0, 0);
    return permitted >> TILE_DATA & 1;
#else
    return false;
#endif
}

bool os_guard_state_is_plain(void) {
    for (int number = 1; number < NSIG; number++)
        if (handler_is_in_the_way(number)) return false;
    return !may_use_tiles();
}

// Without /proc nothing is known, so the process counts as traced.
struct os_process_survey os_guard_survey(void) {
    char text[4096];
    bare_read_file("/proc/self/status", text, sizeof text);
    const char *code_size = strstr(text, "\nVmLib:");
    return (struct os_process_survey){strstr(text, "\nTracerPid:\t0\n"),
                                      code_size ? strtoull(code_size + strlen("\nVmLib:"), NULL, 10)
                                                : 0};
}

static void add_number(uint64_t *digest, uint64_t number) {
    *digest = (*digest ^ number ^ *digest >> 29) * 0x9e3779b97f4a7c15U;
}

// `length` is what a system call has returned, and so may be an error.
static void add_bytes(uint64_t *digest, const void *bytes, long length) {
    add_number(digest, length);
    for (long i = 0; i < length; i++) add_number(digest, ((const unsigned char *)bytes)[i]);
}

// These two return the thread's capabilities. To set an id that is not valid changes nothing, and
// returns the present one.
static uint64_t add_rights(uint64_t *digest) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3] = {0};
    int memory_policy = 0;
    bare_syscall(SYS_capget, (long)&header, (long)capabilities, 0, 0);
    add_bytes(digest, capabilities, sizeof capabilities);
    add_number(digest, bare_syscall(SYS_geteuid, 0, 0, 0, 0));
    add_number(digest, bare_syscall(SYS_setfsuid, -1, 0, 0, 0));
    add_number(digest, bare_syscall(SYS_setfsgid, -1, 0, 0, 0));
    add_number(digest, syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L));
    syscall(SYS_get_mempolicy, &memory_policy, NULL, 0L, NULL, 0L);
    add_number(digest, memory_policy);
    return capabilities[0].effective;
}

// A seccomp filter might answer those calls by ending the process. This slower way also counts the
// filters. A thread that cannot read the file is taken to be unlike any other.
static uint64_t add_rights_in_sandbox(uint64_t *digest) {
    static const char *const keys[] = {
        "\nUid:", "\nGid:", "\nCapEff:", "\nNoNewPrivs:", "\nSeccomp_filters:"};
    char text[4096];
    if (!bare_read_file("/proc/thread-self/status", text, sizeof text)) {
        add_number(digest, os_thread_pointer());
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *line = strstr(text, keys[i]);
        if (line) add_bytes(digest, line, (long)strcspn(line + 1, "\n") + 1);
    }
    const char *capabilities = strstr(text, "CapEff:");
    return capabilities ? strtoull(capabilities + strlen("CapEff:"), NULL, 16) : 0;
}

uint64_t os_thread_digest(void) {
    static const char *const namespaces[] = {"/proc/thread-self/ns/mnt", "/proc/thread-self/ns/net",
                                             "/proc/thread-self/ns/ipc",
                                             "/proc/thread-self/ns/uts"};
    int error = errno;
    char bytes[1024] = {0};
    uint64_t digest = os_context_signals();
    add_number(&digest, bare_syscall(SYS_getpriority, PRIO_PROCESS, 0, 0, 0));
    add_number(&digest, bare_syscall(SYS_sched_getscheduler, 0, 0, 0, 0));
    add_bytes(&digest, bytes, bare_syscall(SYS_sched_getaffinity, 0, sizeof bytes, (long)bytes, 0));
    add_bytes(&digest, bytes, bare_syscall(SYS_getcwd, (long)bytes, sizeof bytes, 0, 0));
    bool is_filtered = bare_syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0) > 0;
    uint64_t capabilities = (is_filtered ? add_rights_in_sandbox : add_rights)(&digest);
    // Namespaces are slow to read, and a thread needs this capability to have its own.
    for (size_t i = 0; capabilities >> CAP_SYS_ADMIN & 1 && i < COUNT_OF(namespaces); i++)
        add_bytes(
            &digest, bytes,
            bare_syscall(SYS_readlinkat, AT_FDCWD, (long)namespaces[i], (long)bytes, sizeof bytes));
    errno = error;
    return digest;
}

enum os_signal_stack os_signal_stack(void) {
    stack_t stack = {.ss_flags = SS_DISABLE};
    bare_syscall(SYS_sigaltstack, 0, (long)&stack, 0, 0);
    if (stack.ss_flags & SS_DISABLE) return OS_NO_SIGNAL_STACK;
    return stack.ss_flags & SS_ONSTACK ? OS_ON_SIGNAL_STACK : OS_HAS_SIGNAL_STACK;
}

// The kernel makes the number of a thread's clock from the thread's own.
int64_t os_run_time_of(int id) {
    enum { THREAD_RUN_TIME = 6 };
    struct timespec time = {0};
    clock_gettime((clockid_t)(~(unsigned)id << 3 | THREAD_RUN_TIME), &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}
