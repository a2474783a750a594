// Traps are Linux's "syscall user dispatch", which x86-64 has had since 5.11. The kernel answers a
// system call with SIGSYS instead of making it.
#include "os/traps.h"

#ifdef __x86_64__

#include <linux/futex.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>

#include "base/atomic.h"
#include "os/clock.h"
#include "os/context.h"
#include "os/linux/bare_syscall.h"
#include "os/threads.h"

enum { SET_DISPATCH = 59, CODE_OF_DISPATCH = 2, HAS_RESTORER = 0x04000000, SYSCALL_LENGTH = 2 };

// The linker's names for the two ends of this library's code.
extern const char code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char code_end[] __asm__("etext") __attribute__((visibility("hidden")));

// The C library's return from a handler would itself be trapped. Unwinders know these very bytes.
void return_from_signal(void) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        ".globl return_from_signal\n"
        ".hidden return_from_signal\n"
        "  nop\n"
        "return_from_signal: movq $15, %rax; syscall\n"
        ".popsection");

// In the kernel's layout.
struct action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct action programs_action;
static const struct os_trap_listener *listener;
static _Atomic unsigned springs; // That are being sent.

static void change_action(const struct action *action, struct action *before) {
    bare_syscall(SYS_rt_sigaction, SIGSYS, (long)action, (long)before, sizeof action->mask);
}

static bool concerns_only_the_process(const greg_t registers[]) {
    switch (registers[REG_RAX]) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_mremap:
    case SYS_madvise:
    case SYS_brk:
    case SYS_getpid:
    case SYS_getrandom:
    case SYS_gettimeofday: return true;
    case SYS_futex: return (registers[REG_RSI] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    case SYS_clock_gettime:
        return (int)registers[REG_RDI] >= 0 && (int)registers[REG_RDI] != CLOCK_THREAD_CPUTIME_ID;
    default: return false;
    }
}

static bool only_waits(const greg_t registers[]) {
    greg_t number = registers[REG_RAX], operation = registers[REG_RSI] & FUTEX_CMD_MASK;
    return number == SYS_sched_yield || number == SYS_nanosleep || number == SYS_clock_nanosleep ||
           number == SYS_read || number == SYS_write ||
           (number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET));
}

static long make_call(const greg_t registers[]) {
    long result = registers[REG_RAX];
    register long r10 __asm__("r10") = registers[REG_R10], r8 __asm__("r8") = registers[REG_R8],
                      r9 __asm__("r9") = registers[REG_R9];
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(registers[REG_RDI]), "S"(registers[REG_RSI]), "d"(registers[REG_RDX]),
                       "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}

// A SIGSYS with any other cause is the program's.
static void pass_to_program(int number, siginfo_t *info, void *context) {
    void *handler = (void *)programs_action.handler;
    if (handler == (void *)SIG_DFL) {
        change_action(&programs_action, NULL);
        bare_syscall(SYS_tkill, bare_syscall(SYS_gettid, 0, 0, 0, 0), SIGSYS, 0, 0);
    } else if (handler != (void *)SIG_IGN) {
        programs_action.handler(number, info, context);
    }
}

// The handler's return would give the kernel thread that it is then on the other's stack for
// signals.
static void call_listener(enum os_call_kind kind, ucontext_t *context) {
    listener->before_call(kind);
    bare_syscall(SYS_sigaltstack, 0, (long)&context->uc_stack, 0, 0);
}

// The instruction for a call leaves its own end in RCX. So does a jump through that register, but
// the bytes before can be read only if they are on the same page.
static bool follows_a_call(const greg_t registers[]) {
    enum { SMALLEST_PAGE = 4096 };
    const unsigned char *next = (const unsigned char *)registers[REG_RIP];
    return registers[REG_RCX] == registers[REG_RIP] &&
           ((uintptr_t)next % SMALLEST_PAGE < SYSCALL_LENGTH ||
            (next[-2] == 0x0f && next[-1] == 5));
}

// The kernel keeps one SIGSYS for each thread, so a spring that is on its way hides the signal for
// a trapped call. Returns false for such a spring. One that meets Heddle's own code, which may be
// this handler, is dropped, and its sender tries again.
static bool take_spring(ucontext_t *context) {
    greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t next = (uintptr_t)registers[REG_RIP];
    if (next >= (uintptr_t)code_start && next <= (uintptr_t)code_end) return true;
    if (follows_a_call(registers)) {
        if (listener->is_set()) return false;
        registers[REG_RCX] = 0; // The call was made, and the trap may be set when this returns.
    }
    if (!listener->clear_if_home()) call_listener(OS_CALL_NONE, context);
    return true;
}

static void on_trap(int number, siginfo_t *info, void *data) {
    ucontext_t *context = data;
    greg_t *registers = context->uc_mcontext.gregs;
    bool is_spring = info->si_code == SI_QUEUE && info->si_value.sival_ptr == &programs_action;
    if (is_spring && take_spring(context)) return;
    if (!is_spring && info->si_code != CODE_OF_DISPATCH) {
        pass_to_program(number, info, data);
    } else if (listener->clear_if_home()) {
        registers[REG_RIP] -= SYSCALL_LENGTH;
    } else if (registers[REG_RAX] == SYS_rt_sigreturn) {
        registers[REG_RIP] = (greg_t)return_from_signal;
    } else if (concerns_only_the_process(registers)) {
        registers[REG_RAX] = make_call(registers);
        registers[REG_RCX] = 0;
    } else {
        call_listener(only_waits(registers) ? OS_CALL_WAITS : OS_CALL_CHANGES_OWN, context);
        registers[REG_RIP] -= SYSCALL_LENGTH;
    }
}

bool os_trap_attach(_Atomic bool *trap) {
    if (trap && os_context_signals() >> (SIGSYS - 1) & 1) return false;
    greg_t call[NGREG] = {[REG_RAX] = SYS_prctl, [REG_RDI] = SET_DISPATCH};
    if (trap) {
        call[REG_RSI] = 1;
        call[REG_RDX] = (greg_t)code_start;
        call[REG_R10] = (greg_t)((uintptr_t)code_end - (uintptr_t)code_start);
        call[REG_R8] = (greg_t)trap;
    }
    return make_call(call) == 0;
}

// A program that saves the handler and puts it back gives it the C library's way to return.
bool os_traps_are_installed(void) {
    struct action present = {0};
    change_action(NULL, &present);
    return present.handler == on_trap && present.restorer == return_from_signal;
}

bool os_traps_install(const struct os_trap_listener *wanted) {
    if (os_traps_are_installed()) return true;
    if (!os_trap_attach(NULL)) return false;
    listener = wanted;
    struct action present;
    change_action(NULL, &present);
    if (present.handler != on_trap) programs_action = present;
    change_action(&(struct action){on_trap, SA_SIGINFO | SA_NODEFER | SA_RESTART | HAS_RESTORER,
                                   return_from_signal, 0},
                  NULL);
    return true;
}

// An action that the program has set meanwhile stays.
static bool replace_action(void *expected_handler, const struct action *wanted) {
    struct action before;
    change_action(wanted, &before);
    if ((void *)before.handler != expected_handler) change_action(&before, NULL);
    return (void *)before.handler == expected_handler;
}

// Ignoring the signal discards the springs that have not arrived yet. The wait has an end because a
// forked child may have copied the count of a thread that it does not have.
void os_traps_uninstall(void) {
    static const struct action ignored = {.handler = (void *)SIG_IGN};
    if (!os_traps_are_installed() || !replace_action((void *)on_trap, &ignored)) return;
    for (int naps = 0; naps < 1000 && load_seq_cst(&springs); naps++) os_sleep_ns(MILLISECOND);
    if (replace_action((void *)SIG_IGN, &ignored))
        replace_action((void *)SIG_IGN, &programs_action);
}

void os_trap_spring(int id) {
    siginfo_t info = {.si_signo = SIGSYS, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = &programs_action;
    add_seq_cst(&springs, 1);
    if (os_traps_are_installed())
        bare_syscall(SYS_rt_tgsigqueueinfo, bare_syscall(SYS_getpid, 0, 0, 0, 0), id, SIGSYS,
                     (long)&info);
    sub_seq_cst(&springs, 1);
}

#else

bool os_traps_install(UNUSED const struct os_trap_listener *listener) { return false; }
void os_traps_uninstall(void) {}
bool os_traps_are_installed(void) { return false; }
bool os_trap_attach(UNUSED _Atomic bool *trap) { return false; }
void os_trap_spring(UNUSED int id) {}

#endif
