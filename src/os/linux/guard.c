// What the kernel keeps for the process and for each of its threads.
#include "os/guard.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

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

// Without /proc nothing is known, so the process does not count as plain.
struct os_process_survey os_guard_survey(void) {
    struct os_process_survey survey = {0};
    FILE *status = fopen("/proc/self/status", "rce");
    if (!status) return survey;
    char line[256];
    long tracer = -1;
    uint64_t handled = UINT64_MAX;
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "TracerPid:", 10) == 0) tracer = strtol(line + 10, NULL, 10);
        if (strncmp(line, "SigCgt:", 7) == 0) handled = strtoull(line + 7, NULL, 16);
        if (strncmp(line, "VmLib:", 6) == 0) survey.code_size = strtoull(line + 6, NULL, 10);
    }
    fclose(status);
    survey.is_plain = tracer == 0 && !may_use_tiles();
    for (int number = 1; number <= 64; number++)
        if (handled >> (number - 1) & 1 && !is_harmless(number)) survey.is_plain = false;
    return survey;
}

uint64_t os_thread_digest(void) {
    enum { MASK_WORDS = 128, PATH_WORDS = 128 };
    uint64_t facts[4 + MASK_WORDS + PATH_WORDS] = {
        bare_syscall(SYS_getpriority, PRIO_PROCESS, 0, 0, 0),
        bare_syscall(SYS_sched_getscheduler, 0, 0, 0, 0),
        bare_syscall(SYS_geteuid, 0, 0, 0, 0),
        os_context_signals(),
    };
    bare_syscall(SYS_sched_getaffinity, 0, MASK_WORDS * sizeof *facts, (long)&facts[4], 0);
    bare_syscall(SYS_getcwd, (long)&facts[4 + MASK_WORDS], PATH_WORDS * sizeof *facts, 0, 0);
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        digest = (digest ^ facts[i] ^ digest >> 29) * 0x9e3779b97f4a7c15U;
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
