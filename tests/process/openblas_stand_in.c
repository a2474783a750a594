#include "openblas_stand_in.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

struct call {
    int jobs;
    atomic_int arrived, on_own_threads;
};

// It has the size of OpenBLAS's, and `position` where that has it.
struct job {
    struct call *call;
    long position;
    pthread_t thread;
    void *unused[6];
    pthread_mutex_t lock;
    pthread_cond_t finished;
    int mode, status;
};

typedef void job_function(int thread_number, struct job *job, int data);
void (*_Atomic openblas_threads_callback_)(int, job_function *, int, size_t, void *, int);
int blas_server_avail = 1, blas_num_threads = STAND_IN_THREADS;

const char *scipy_openblas_get_config64_(void) { return getenv("STAND_IN_CONFIG"); }
int scipy_openblas_get_parallel64_(void) { return 1; }

static atomic_bool buffers_in_use[8];
static pthread_mutex_t own_threads = PTHREAD_MUTEX_INITIALIZER;

static void run_job(int thread_number, struct job *job, int data) {
    bool needs_buffer = job->position > 0;
    if (data || thread_number < 0 || thread_number >= 8 ||
        (needs_buffer && atomic_exchange(&buffers_in_use[thread_number], true)))
        abort();
    for (job->call->arrived++; job->call->arrived < job->call->jobs;) sched_yield();
    if (needs_buffer) buffers_in_use[thread_number] = false;
}

static void *serve(void *argument) {
    struct job *job = argument;
    job->call->on_own_threads++;
    run_job((int)job->position - 1, job, 0);
    return NULL;
}

int exec_blas_async(long position, struct job *job) {
    pthread_mutex_lock(&own_threads);
    for (int jobs = job->call->jobs; position < jobs; job++) {
        job->position = position++;
        if (pthread_create(&job->thread, NULL, serve, job)) abort();
    }
    return 0;
}

int exec_blas_async_wait(long count, struct job *jobs) {
    for (long i = 0; i < count; i++) pthread_join(jobs[i].thread, NULL);
    return pthread_mutex_unlock(&own_threads);
}

static int run_call(int count, bool asks_hook) {
    struct call call = {.jobs = count};
    struct job jobs[STAND_IN_THREADS];
    for (int i = 0; i < count; i++) jobs[i] = (struct job){.call = &call};
    if (asks_hook && openblas_threads_callback_) {
        openblas_threads_callback_(1, run_job, count, sizeof *jobs, jobs, 0);
    } else {
        exec_blas_async(1, &jobs[1]);
        run_job(0, &jobs[0], 0);
        exec_blas_async_wait(count - 1, &jobs[1]);
    }
    if (call.arrived != count) abort();
    return call.on_own_threads;
}

static int multiply(int jobs) { return run_call(jobs, true); }
static int factorize(int jobs) { return run_call(jobs, false); }
static bool is_hooked(void) { return openblas_threads_callback_; }

const struct stand_in stand_in = {multiply, factorize, is_hooked};
