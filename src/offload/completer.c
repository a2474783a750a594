#include "offload/completer.h"
#include "base/cancellation.h"

#include <signal.h>

#include "offload/cpus.h"

// Far fewer kernels than this can run at once, so beyond it the encountering thread loses nothing
// by waiting for its own.
enum { MAX_JOBS = 1024 };

void completer_init(struct completer *completer) {
    pthread_mutex_init(&completer->lock, NULL);
    pthread_cond_init(&completer->has_job, NULL);
    pthread_cond_init(&completer->is_idle, NULL);
    completer->last = &completer->first;
}

static struct job *take_job(struct completer *completer) {
    pthread_mutex_lock(&completer->lock);
    while (!completer->first) pthread_cond_wait(&completer->has_job, &completer->lock);
    struct job *job = completer->first;
    completer->first = job->next;
    if (!completer->first) completer->last = &completer->first;
    pthread_mutex_unlock(&completer->lock);
    return job;
}

static _Noreturn void *complete_jobs(void *completer) {
    pthread_setname_np(pthread_self(), "heddle-offload");
    cpus_widen();
    for (;;) {
        struct job *job = take_job(completer);
        if (job->resume(job)) completer_dismiss(completer);
    }
}

// The program's signal handlers never run on the thread.
static bool start_thread(struct completer *completer) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, complete_jobs, completer) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started) pthread_detach(thread);
    return started;
}

static void post_notice(struct gpu_notice *notice) {
    completer_post(CONTAINER_OF(notice, struct job, notice));
}

bool completer_admit(struct completer *completer, struct job *job) {
    job->notice.call = post_notice;
    job->completer = completer;
    pthread_mutex_lock(&completer->lock);
    if (!completer->started) completer->started = start_thread(completer);
    bool admitted = completer->started && completer->admitted < MAX_JOBS;
    completer->admitted += admitted;
    pthread_mutex_unlock(&completer->lock);
    return admitted;
}

void completer_post(struct job *job) {
    struct completer *completer = job->completer;
    pthread_mutex_lock(&completer->lock);
    job->next = NULL;
    *completer->last = job;
    completer->last = &job->next;
    pthread_mutex_unlock(&completer->lock);
    pthread_cond_signal(&completer->has_job);
}

void completer_dismiss(struct completer *completer) {
    pthread_mutex_lock(&completer->lock);
    if (--completer->admitted == 0) pthread_cond_broadcast(&completer->is_idle);
    pthread_mutex_unlock(&completer->lock);
}

void completer_wait_until_idle(struct completer *completer) {
    pthread_mutex_lock(&completer->lock);
    HOLD_CANCELLATION();
    while (completer->admitted > 0) pthread_cond_wait(&completer->is_idle, &completer->lock);
    pthread_mutex_unlock(&completer->lock);
}
