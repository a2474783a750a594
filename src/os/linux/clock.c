#include "os/clock.h"
#include "base/cancellation.h"

#include <time.h>

static int64_t in_ns(struct timespec time) { return time.tv_sec * SECOND + time.tv_nsec; }

int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return in_ns(now);
}

int64_t clock_tick_ns(void) {
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return in_ns(tick);
}

void os_sleep_ns(int64_t duration) {
    HOLD_CANCELLATION();
    nanosleep(&(struct timespec){duration / SECOND, duration % SECOND}, NULL);
}
