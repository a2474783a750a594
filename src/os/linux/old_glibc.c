// Functions that newer headers, and hwloc's archive, call by names that glibc 2.17 does not export.
// These definitions are private to the library that holds them.
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

// The headers rename some of these too, so each goes by its name in the object file.
#define NAMED(name) __asm__(#name)

// On 64-bit systems the kernel's struct stat is the C library's.
int status_at(int folder, const char *path, void *status, int flags) NAMED(fstatat);
int status_at(int folder, const char *path, void *status, int flags) {
    return (int)syscall(SYS_newfstatat, folder, path, status, flags);
}

int status_of_path(const char *path, void *status) NAMED(stat);
int status_of_path(const char *path, void *status) { return status_at(AT_FDCWD, path, status, 0); }

int status_of_file(int file, void *status) NAMED(fstat);
int status_of_file(int file, void *status) { return (int)syscall(SYS_fstat, file, status); }

// Since glibc 2.38 these have forms that also read binary numbers, which Heddle never needs.
#define PLAIN_CONVERSION(type, name)                                                               \
    type plain_##name(const char *text, char **end, int base) NAMED(name);                         \
    type c23_##name(const char *text, char **end, int base) NAMED(__isoc23_##name);                \
    type c23_##name(const char *text, char **end, int base) {                                      \
        return plain_##name(text, end, base);                                                      \
    }
PLAIN_CONVERSION(long, strtol)
PLAIN_CONVERSION(unsigned long, strtoul)
PLAIN_CONVERSION(long long, strtoll)
PLAIN_CONVERSION(unsigned long long, strtoull)

#define PLAIN_SCAN(name)                                                                           \
    int plain_v##name(void *from, const char *format, va_list list) NAMED(__isoc99_v##name);       \
    int c23_##name(void *from, const char *format, ...) NAMED(__isoc23_##name);                    \
    int c23_##name(void *from, const char *format, ...) {                                          \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int count = plain_v##name(from, format, list);                                             \
        va_end(list);                                                                              \
        return count;                                                                              \
    }
PLAIN_SCAN(sscanf)
PLAIN_SCAN(fscanf)
