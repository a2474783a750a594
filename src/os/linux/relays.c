#include "os/linux/relays.h"

#define AS_TEXT_(value) #value
#define AS_TEXT(value) AS_TEXT_(value)

// ENTRY puts `index` in a register that holds no argument. It begins with the mark that an indirect
// call needs on processors which check for one.
#if defined(__x86_64__)

#define ENTRY "endbr64; mov $.Lindex, %r11d; jmp relay_call\n"
#define CALL                                                                                       \
    "  sub $56, %rsp; .cfi_adjust_cfa_offset 56\n"                                                 \
    "  mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp)\n"              \
    "  mov %r8, 32(%rsp); mov %r9, 40(%rsp); mov %rax, 48(%rsp)\n"                                 \
    "  mov %rdi, %rsi; mov %r11d, %edi; call relay_announce; mov %rax, %r11\n"                     \
    "  mov (%rsp), %rdi; mov 8(%rsp), %rsi; mov 16(%rsp), %rdx; mov 24(%rsp), %rcx\n"              \
    "  mov 32(%rsp), %r8; mov 40(%rsp), %r9; mov 48(%rsp), %rax\n"                                 \
    "  add $56, %rsp; .cfi_adjust_cfa_offset -56\n"                                                \
    "  jmp *%r11\n"

#else

#define ENTRY "hint 34; mov w17, .Lindex; b relay_call\n"
#define CALL                                                                                       \
    "  stp x29, x30, [sp, -80]!; .cfi_def_cfa_offset 80; .cfi_offset x30, -72\n"                   \
    "  stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]\n"   \
    "  mov x1, x0; mov w0, w17; bl relay_announce; mov x16, x0\n"                                  \
    "  ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]\n"   \
    "  ldp x29, x30, [sp], 80; .cfi_def_cfa_offset 0; .cfi_restore x30\n"                          \
    "  br x16\n"

#endif

// clang-format off
__asm__(".pushsection .text\n"
        ".globl relay_table\n"
        ".hidden relay_table\n"
        ".balign " AS_TEXT(RELAY_BYTES) "\n"
        "relay_table:\n"
        "  .cfi_startproc\n"
        "  .set .Lindex, 0\n"
        "  .rept " AS_TEXT(RELAYS) "\n"
        ENTRY
        "  .balign " AS_TEXT(RELAY_BYTES) "\n"
        "  .set .Lindex, .Lindex + 1\n"
        "  .endr\n"
        "relay_call:\n"
        CALL
        "  .cfi_endproc\n"
        ".popsection");
// clang-format on
