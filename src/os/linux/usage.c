#include "os/usage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/atomic.h"
#include "os/clock.h"
#include "os/linux/bare_syscall.h"

int64_t os_thread_run_time(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t os_thread_sleeps(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

int64_t os_process_preemptions(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
}

// The number that follows so many spaces, or 0.
static int64_t figure(const char *text, unsigned spaces) {
    for (; *text && spaces; text++) spaces -= *text == ' ';
    return *text ? strtoll(text, NULL, 10) : 0;
}

int64_t os_ready_time_of(int id) {
    char path[48] = "/proc/thread-self/schedstat", text[80];
    if (id) snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", id);
    bare_read_file(path, text, sizeof text);
    return figure(text, 1);
}

struct os_load os_load(void) {
    static _Atomic unsigned cpus;
    char text[80];
    bare_read_file("/proc/loadavg", text, sizeof text);
    unsigned ready = (unsigned)figure(text, 3);
    if (!ready) return (struct os_load){0};
    if (!load_relaxed(&cpus)) {
        int error = errno;
        store_relaxed(&cpus, (unsigned)sysconf(_SC_NPROCESSORS_ONLN));
        errno = error;
    }
    return (struct os_load){load_relaxed(&cpus), ready};
}

int64_t os_thread_ready_time(void) { return os_ready_time_of(0); }
