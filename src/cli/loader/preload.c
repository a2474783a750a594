// The code that every process preloads. It names no version of any C library, so it loads with all
// of them; under musl the two weak functions are absent, and it only passes dlopen on.
#include <dlfcn.h>
#include <stddef.h>

#include "base/atomic.h"
#include "cli/loader/loader.h"

#pragma weak heddle_before_dlopen
#pragma weak heddle_displace_runtimes

typedef void *open_function(const char *file, int flags);

// The library is linked so that this runs before any other library's constructor.
__attribute__((constructor)) static void start(void) {
    if (heddle_displace_runtimes) heddle_displace_runtimes();
}

struct request {
    const char *file;
    long flags;
};

// A frame of its own for the address of `flags`, which would keep dlopen from ending in a jump.
__attribute__((noinline)) static struct request adjust(const char *file, int flags,
                                                       const void *caller) {
    file = heddle_before_dlopen(file, &flags, caller);
    return (struct request){file, flags};
}

// The C library tells by its return address whose RUNPATH to search, so this must end in a jump.
// That is why the file is optimized in every build.
EXPORTED void *dlopen(const char *file, int mode) {
    static _Atomic(open_function *) next; // Each writer stores the same value.
    if (!load_relaxed(&next)) store_relaxed(&next, (open_function *)dlsym(RTLD_NEXT, "dlopen"));
    struct request request = {file, mode};
    if (file && heddle_before_dlopen) {
        request = adjust(file, mode, __builtin_return_address(0));
        if (!request.file) return NULL;
    }
    return load_relaxed(&next)(request.file, (int)request.flags);
}
