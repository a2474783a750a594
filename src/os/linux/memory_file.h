// Files in memory, which Linux has had since 3.17, and glibc's headers only since 2.27.
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

// It is closed on exec. Returns -1 on failure.
static inline int memory_file_create(const char *name) {
    enum { CLOSE_ON_EXEC = 1, ALLOW_SEALING = 2 };
    return (int)syscall(__NR_memfd_create, name, CLOSE_ON_EXEC | ALLOW_SEALING);
}

// Returns -1 on failure.
static inline int memory_file_forbid_shrinking(int file) {
    enum { ADD_SEALS = 1033, SEAL_SHRINK = 2 };
    return fcntl(file, ADD_SEALS, SEAL_SHRINK);
}
