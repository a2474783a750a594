#include "os/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/clock.h"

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

// It is the file's second number. The C library's calls would be cancellation points.
int64_t os_ready_time_of(int id) {
    int error = errno;
    char path[48] = "/proc/thread-self/schedstat", text[80] = "", *rest;
    if (id) snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", id);
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        syscall(SYS_read, file, text, sizeof text - 1);
        syscall(SYS_close, file);
    }
    strtoll(text, &rest, 10);
    int64_t time = strtoll(rest, NULL, 10);
    errno = error;
    return time;
}

int64_t os_thread_ready_time(void) { return os_ready_time_of(0); }
