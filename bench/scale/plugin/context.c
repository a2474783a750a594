#include "context.h"

// A saved stack holds the registers that calls preserve, and then the thread pointer. The store of
// the stack pointer publishes it, so nothing touches the stack afterwards.
#define SAVE_CALLER                                                                                \
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"                           \
    "push %fs:0\n"                                                                                 \
    "mov %rsp, (%rdi)\n"

#define UNUSED __attribute__((unused))

__attribute__((naked)) void context_switch(UNUSED struct context *from, UNUSED struct context *to) {
    __asm__(SAVE_CALLER "mov (%rsi), %rsp\n"
                        "pop %rax; wrfsbase %rax\n"
                        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
                        "ret");
}

// System call 60 is `exit`. Since glibc does not learn of it, the stack is never given to another.
__attribute__((naked)) void context_surrender(UNUSED struct context *self) {
    __asm__(SAVE_CALLER "mov $60, %eax; xor %edi, %edi; syscall");
}
