#include "os/linux/split_glibc.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/compiler.h"

// The dlopen that such a C library uses itself.
void *inner_dlopen(const char *path, int flags) __asm__("__libc_dlopen_mode") __attribute__((weak));

static int find_libc(struct dl_phdr_info *object, UNUSED size_t size, void *path) {
    *(const char **)path = object->dlpi_name;
    return strstr(object->dlpi_name, "/libc.so.6") != NULL;
}

void split_glibc_complete(void) {
    static const char *const names[] = {"libpthread.so.0", "libdl.so.2"};
    enum { BY_DLOPEN = INT_MIN };
    const char *libc;
    if (!inner_dlopen || !dl_iterate_phdr(find_libc, (void *)&libc)) return;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(libc, '/') - libc), libc, names[i]);
        inner_dlopen(path, RTLD_LAZY | RTLD_GLOBAL | BY_DLOPEN);
    }
}

__attribute__((constructor(101))) static void complete_first(void) { split_glibc_complete(); }
