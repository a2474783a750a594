// usage: driver ACTION [ARGUMENT...]
// Runs constructs.c in the ways that a process can live and end.
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int run_constructs(int count);
int run_chain(int depth);
int run_teams(void);

static int number(const char *text) { return (int)strtol(text, NULL, 10); }

// Each library is closed before the next is opened, and the working directory does not last.
static void run_libraries(char **paths) {
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        if (!library || (!paths[1] && chdir("/"))) abort();
        ((int (*)(int))dlsym(library, "run_constructs"))(10);
        dlclose(library);
    }
}

static void run_around_fork(void) {
    run_constructs(10);
    if (fork() == 0) {
        run_constructs(10);
        _exit(0);
    }
    wait(NULL);
    run_constructs(10);
}

static void fork_inside_region(void) {
    pid_t child = -1;
#pragma omp parallel // @forking
    if (omp_get_thread_num() == 0) child = fork();
    run_constructs(10);
    if (child == 0) _exit(0);
    wait(NULL);
}

static void end_inside_region(int signal) {
    run_constructs(10);
#pragma omp parallel // @fatal
    if (omp_get_thread_num() == 0) {
        usleep(20000);
        if (signal) raise(signal);
        exit(3);
    }
}

static void *run_in_thread(void *unused) {
    run_constructs(10);
    return unused;
}

static void run_in_threads(int count) {
    for (int i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_in_thread, NULL)) abort();
        pthread_join(thread, NULL);
    }
}

static void wait_for_signal(void) {
    run_constructs(10);
    puts("ready");
    fflush(stdout);
    pause();
}

int main(int argc, char **argv) {
    const char *action = argc > 1 ? argv[1] : "";
    if (strcmp(action, "run") == 0) run_constructs(number(argv[2]));
    if (strcmp(action, "chain") == 0) run_chain(number(argv[2]));
    if (strcmp(action, "teams") == 0) run_teams();
    if (strcmp(action, "open") == 0) run_libraries(argv + 2);
    if (strcmp(action, "fork") == 0) run_around_fork();
    if (strcmp(action, "fork-inside") == 0) fork_inside_region();
    if (strcmp(action, "end-inside") == 0) end_inside_region(number(argv[2]));
    if (strcmp(action, "threads") == 0) run_in_threads(number(argv[2]));
    if (strcmp(action, "around") == 0 && run_constructs(10) && system(argv[2]) == 0)
        run_constructs(1000);
    if (strcmp(action, "wait") == 0) wait_for_signal();
    if (strcmp(action, "exec") == 0 && run_constructs(10)) execv(argv[2], argv + 2);
    return 0;
}
