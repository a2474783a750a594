// What archives that were built for glibc import, and musl lacks.
#include <features.h>
#ifndef __GLIBC__

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/message.h"

// The forms that _FORTIFY_SOURCE calls.
#define FORMATTING(name, call, ...)                                                                \
    int __##name##_chk(__VA_ARGS__, const char *format, ...) {                                     \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int count = call;                                                                          \
        va_end(list);                                                                              \
        return count;                                                                              \
    }
FORMATTING(fprintf, vfprintf(file, format, list), FILE *file, UNUSED int level)
FORMATTING(asprintf, vasprintf(text, format, list), char **text, UNUSED int level)
FORMATTING(sprintf, vsnprintf(text, room, format, list), char *text, UNUSED int level, size_t room)
FORMATTING(snprintf, vsnprintf(text, size, format, list), char *text, size_t size, UNUSED int level,
           UNUSED size_t room)

#define COPYING(name, source_type)                                                                 \
    void *__##name##_chk(void *to, source_type from, size_t size, size_t room) {                   \
        if (size > room) abort();                                                                  \
        return name(to, from, size);                                                               \
    }
COPYING(memcpy, const void *)
COPYING(memmove, const void *)
COPYING(memset, int)

char *__stpcpy_chk(char *to, const char *from, size_t room) {
    return (char *)__memcpy_chk(to, from, strlen(from) + 1, room) + strlen(from);
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    return __memcpy_chk(to, from, strlen(from) + 1, room);
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    __strcpy_chk(to + strlen(to), from, room - strlen(to));
    return to;
}

int __vsnprintf_chk(char *text, size_t size, UNUSED int level, UNUSED size_t room,
                    const char *format, va_list list) {
    return vsnprintf(text, size, format, list);
}

// libdw calls it when memory runs out.
void error(UNUSED int status, int number, const char *format, ...) {
    fatal("libdw: %s: %s", format, strerror(number));
}

cpu_set_t *__sched_cpualloc(size_t count) { return CPU_ALLOC(count); }
void __sched_cpufree(cpu_set_t *set) { CPU_FREE(set); }

// The core also loads into a child that runs on glibc, which has this only in a static library.
int __cxa_atexit(void (*handler)(void), void *argument, void *library);
int atexit(void (*handler)(void)) { return __cxa_atexit(handler, NULL, NULL); }

#endif
