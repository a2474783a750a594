// System calls that do not go through the C library, and so touch no thread-local data.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>

// Returns the call's result, or the negated error number.
static inline long bare_syscall(long number, long first, long second, long third, long fourth) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second,
                     x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

// For a small file of the kernel's. Returns the length of the text, which is empty on any failure.
static inline size_t bare_read_file(const char *path, char *text, size_t size) {
    long file = bare_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0);
    long length = file < 0 ? 0 : bare_syscall(SYS_read, file, (long)text, (long)size - 1, 0);
    if (file >= 0) bare_syscall(SYS_close, file, 0, 0, 0);
    if (length < 0) length = 0;
    text[length] = '\0';
    return (size_t)length;
}
