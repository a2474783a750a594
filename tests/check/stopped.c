// Stops itself for a debugger, once each of its threads is in a different state.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cases.h"

static omp_lock_t lock;
static pid_t waiters[3];

static bool is_asleep(pid_t thread) {
    char path[64], text[128] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    bool asleep = file && fgets(text, sizeof text, file) && strstr(text, ") S ");
    if (file) fclose(file);
    return asleep;
}

static void about_to_wait(int number) {
    waiters[number - 1] = gettid();
    take_step();
}

static void stop_in_a_task(void) {
#pragma omp task if (0) // @stopping_task
    {
        await_step(4);
        for (int i = 0; i < 3; i++)
            while (!is_asleep(waiters[i])) usleep(1000);
        raise(SIGTRAP); // @stop
        _exit(0);
    }
}

static void *bystander(void *unused) {
    pause();
    return unused;
}

CASE(stopped) {
    omp_init_lock(&lock);
#pragma omp parallel num_threads(5)
    work();
    pthread_t thread;
    pthread_create(&thread, NULL, bystander, NULL);
#pragma omp parallel num_threads(4)
    {
        int number = omp_get_thread_num();
        if (number) {
            await_step(1);
            about_to_wait(number);
        } else {
            omp_set_lock(&lock);
        }
        if (number == 1) omp_set_lock(&lock); // @blocked_set
        if (number == 0 || number == 2) {
#pragma omp critical
            {
                take_step();
                stop_in_a_task();
            }
        }
#pragma omp barrier
        work();
    }
}
