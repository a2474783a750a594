// Each form pushes the words that no register takes, last first, and then loads the registers.
// The frame is described, so that debuggers and unwinders get through it.
#include "base/call.h"

#define ELF_FUNCTION(body)                                                                         \
    ".pushsection .text\n"                                                                         \
    ".globl call_with_words\n"                                                                     \
    ".hidden call_with_words\n"                                                                    \
    ".type call_with_words, %function\n"                                                           \
    ".p2align 4\n"                                                                                 \
    "call_with_words:\n"                                                                           \
    ".cfi_startproc\n" body ".cfi_endproc\n"                                                       \
    ".size call_with_words, . - call_with_words\n"                                                 \
    ".popsection\n"

#if defined(_WIN64)

// The slots of all four register arguments are on the stack too.
__asm__(".text\n"
        ".globl call_with_words\n"
        ".seh_proc call_with_words\n"
        "call_with_words:\n"
        "   push %rbp\n"
        "   .seh_pushreg %rbp\n"
        "   mov %rsp, %rbp\n"
        "   .seh_setframe %rbp, 0\n"
        "   .seh_endprologue\n"
        "1: push -8(%r8, %r9, 8)\n"
        "   dec %r9\n"
        "   jnz 1b\n"
        "   sub $16, %rsp\n"
        "   mov 8(%r8), %r9\n"
        "   mov (%r8), %r8\n"
        "   call *48(%rbp)\n"
        "   lea (%rbp), %rsp\n"
        "   pop %rbp\n"
        "   ret\n"
        ".seh_endproc\n");

#elif defined(__x86_64__)

__asm__(ELF_FUNCTION("   push %rbp\n"
                     "   .cfi_def_cfa_offset 16\n"
                     "   .cfi_offset %rbp, -16\n"
                     "   mov %rsp, %rbp\n"
                     "   .cfi_def_cfa_register %rbp\n"
                     "1: push -8(%rdx, %rcx, 8)\n"
                     "   dec %rcx\n"
                     "   cmp $4, %rcx\n"
                     "   ja 1b\n"
                     "   mov %r8, %r11\n"
                     "   mov 24(%rdx), %r9\n"
                     "   mov 16(%rdx), %r8\n"
                     "   mov 8(%rdx), %rcx\n"
                     "   mov (%rdx), %rdx\n"
                     "   xor %eax, %eax\n"
                     "   call *%r11\n"
                     "   leave\n"
                     "   .cfi_def_cfa %rsp, 8\n"
                     "   ret\n"));

#else

__asm__(ELF_FUNCTION("   stp x29, x30, [sp, -16]!\n"
                     "   .cfi_def_cfa_offset 16\n"
                     "   .cfi_offset x29, -16\n"
                     "   .cfi_offset x30, -8\n"
                     "   mov x29, sp\n"
                     "   .cfi_def_cfa_register x29\n"
                     "   mov x16, x4\n"
                     "   add x9, x2, x3, lsl 3\n"
                     "1: ldp x10, x11, [x9, -16]!\n"
                     "   stp x10, x11, [sp, -16]!\n"
                     "   sub x3, x3, 2\n"
                     "   cmp x3, 6\n"
                     "   b.hi 1b\n"
                     "   ldp x6, x7, [x2, 32]\n"
                     "   ldp x4, x5, [x2, 16]\n"
                     "   ldp x2, x3, [x2]\n"
                     "   blr x16\n"
                     "   mov sp, x29\n"
                     "   ldp x29, x30, [sp], 16\n"
                     "   .cfi_def_cfa sp, 0\n"
                     "   .cfi_restore x29\n"
                     "   .cfi_restore x30\n"
                     "   ret\n"));

#endif
