#include "os/context.h"

#include <signal.h>
#include <sys/auxv.h>

#include "base/cpu.h"
#include "os/linux/bare_syscall.h"

// The switch pushes a `struct frame`, which is all that a suspended context is. A new context's
// frame returns to context_begin, which calls its entry.
void context_begin(void) __attribute__((visibility("hidden")));

#if defined(__x86_64__)

struct frame {
    uint32_t mxcsr;
    uint16_t x87_control, x87_exceptions;
    void *r15, *r14, *argument, *entry, *rbx, *rbp, *resume_at;
};

// Loading a floating-point mode is slow, so that is done only where the two contexts differ. Of
// the x87's exceptions, inexact and denormal are not compared, since nearly any use raises them.
__asm__(".pushsection .text\n"
        ".globl os_context_switch, context_begin\n"
        ".hidden os_context_switch, context_begin\n"
        ".type os_context_switch, @function\n"
        "os_context_switch:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  sub $8, %rsp; stmxcsr (%rsp); fnstcw 4(%rsp)\n"
        "  mov (%rsp), %r8d; movzwl 4(%rsp), %r9d\n"
        "  fnstsw %ax; and $0x1d, %eax; shl $16, %eax; or %eax, %r9d; mov %r9d, 4(%rsp)\n"
        "  wrfsbase %rdx\n"
        "  mov %rsp, %rax; mov %rsi, %rsp; mov %rax, (%rdi)\n"
        "  cmp (%rsp), %r8d; jne 2f\n"
        "  cmp 4(%rsp), %r9d; jne 2f\n"
        "1:add $8, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  mov %ecx, %eax; ret\n"
        "2:ldmxcsr (%rsp)\n"
        "  cmp 4(%rsp), %r9d; je 1b\n"
        "  fnstenv -32(%rsp)\n"
        "  mov 4(%rsp), %eax; mov %ax, -32(%rsp); shr $16, %eax; mov %ax, -28(%rsp)\n"
        "  fldenv -32(%rsp); jmp 1b\n"
        ".size os_context_switch, . - os_context_switch\n"
        "context_begin:\n"
        "  .cfi_startproc; .cfi_undefined rip\n"
        "  mov %r13, %rdi; call *%r12; ud2\n"
        "  .cfi_endproc\n"
        ".popsection");

// A shadow stack would not follow the switch. Without one, the instruction that reads it does
// nothing.
bool os_contexts_available(void) {
    enum { MAY_WRITE_THREAD_POINTER = 1 << 1 };
    uint64_t shadow_stack = 0;
    __asm__ volatile("rdsspq %0" : "+r"(shadow_stack));
    return getauxval(AT_HWCAP2) & MAY_WRITE_THREAD_POINTER && !shadow_stack;
}

uintptr_t os_thread_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

#define FIRST_FRAME {.mxcsr = (uint32_t)FP_MODE_DEFAULT, .x87_control = FP_MODE_DEFAULT >> 32}

#else

struct frame {
    void *entry, *argument, *x21_to_x29[9], *resume_at;
    double d8_to_d15[8];
    uint64_t fpcr, fpsr;
};

__asm__(".pushsection .text\n"
        ".globl os_context_switch, context_begin\n"
        ".hidden os_context_switch, context_begin\n"
        ".type os_context_switch, %function\n"
        ".balign 4\n"
        "os_context_switch:\n"
        "  stp x19, x20, [sp, -176]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]\n"
        "  stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
        "  stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
        "  stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
        "  mrs x9, fpcr; mrs x10, fpsr; stp x9, x10, [sp, 160]\n"
        "  msr tpidr_el0, x2\n"
        "  mov x11, sp; mov sp, x1; stlr x11, [x0]\n"
        "  ldp x11, x12, [sp, 160]\n"
        "  cmp x9, x11; b.eq 1f; msr fpcr, x11\n"
        "1:cmp x10, x12; b.eq 2f; msr fpsr, x12\n"
        "2:ldp d14, d15, [sp, 144]; ldp d12, d13, [sp, 128]\n"
        "  ldp d10, d11, [sp, 112]; ldp d8, d9, [sp, 96]\n"
        "  ldp x29, x30, [sp, 80]; ldp x27, x28, [sp, 64]; ldp x25, x26, [sp, 48]\n"
        "  ldp x23, x24, [sp, 32]; ldp x21, x22, [sp, 16]; ldp x19, x20, [sp], 176\n"
        "  mov w0, w3; ret\n"
        ".size os_context_switch, . - os_context_switch\n"
        "context_begin:\n"
        "  .cfi_startproc; .cfi_undefined x30\n"
        "  mov x0, x20; blr x19; brk 0\n"
        "  .cfi_endproc\n"
        ".popsection");

// A guarded control stack would not follow the switch. With one, this hint clears the register.
bool os_contexts_available(void) {
    register uint64_t is_off __asm__("x16") = 1;
    __asm__ volatile("hint 40" : "+r"(is_off));
    return is_off;
}

uintptr_t os_thread_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

#define FIRST_FRAME {0}

#endif

void *os_context_make(void *memory, size_t size, void (*entry)(void *), void *argument) {
    struct frame *frame = (struct frame *)(((uintptr_t)memory + size) & ~(uintptr_t)15) - 1;
    *frame = (struct frame)FIRST_FRAME;
    frame->entry = (void *)entry;
    frame->argument = argument;
    frame->resume_at = (void *)context_begin;
    return frame;
}

static uint64_t block(uint64_t signals) {
    uint64_t before = 0;
    bare_syscall(SYS_rt_sigprocmask, SIG_BLOCK, (long)&signals, (long)&before, sizeof before);
    return before;
}

uint64_t os_context_signals(void) { return block(0); }

// The C library has signals 32 to 34 for itself. It needs an answer to one of them from every
// thread when the process changes its user.
uint64_t os_context_block_signals(void) { return block(~((uint64_t)7 << 31)); }

void os_context_restore_signals(uint64_t mask) {
    bare_syscall(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask);
}
