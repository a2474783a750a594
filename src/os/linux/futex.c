#include "os/futex.h"

#include <linux/futex.h>
#include <time.h>

#include "os/linux/bare_syscall.h"

static void futex(_Atomic uint32_t *word, int operation, uint32_t value, struct timespec *limit) {
    bare_syscall(SYS_futex, (long)word, operation, value, (long)limit);
}

void futex_wait(_Atomic uint32_t *word, uint32_t value, long limit_ns) {
    struct timespec limit = {.tv_nsec = limit_ns};
    futex(word, FUTEX_WAIT_PRIVATE, value, limit_ns ? &limit : NULL);
}

void futex_wake(_Atomic uint32_t *word) { futex(word, FUTEX_WAKE_PRIVATE, 1, NULL); }
