// A device's completion thread, which carries `nowait` operations on once their stream has drained.
//
// The driver's callback cannot do that itself, since it may not call the driver. The thread sleeps
// until a job is ready, so nothing blocks on a running kernel.
#pragma once

#include <pthread.h>

#include "offload/gpu.h"

struct job {
    struct gpu_notice notice; // Posts the job; set by completer_admit.
    struct completer *completer;
    struct job *next;
    bool (*resume)(struct job *job); // Says whether the job is over; it may then be gone.
};

struct completer {
    pthread_mutex_t lock; // Guards the rest; never held across a call to the driver.
    pthread_cond_t has_job, is_idle;
    bool started;
    unsigned admitted; // Jobs that are not over.
    struct job *first, **last;
};

void completer_init(struct completer *completer);

// Fails when too many jobs are in flight, or the thread cannot be started.
bool completer_admit(struct completer *completer, struct job *job);

// Has the thread resume an admitted job.
void completer_post(struct job *job);

// Ends an admitted job that will not be posted.
void completer_dismiss(struct completer *completer);

void completer_wait_until_idle(struct completer *completer);
