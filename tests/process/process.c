#include "process.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int status_of_child(void (*body)(void)) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // A child that hangs goes when its case does.
        body();
        _exit(0);
    }
    int status;
    CHECK_EQ(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void become_scenario(const char *name) {
    execl("/proc/self/exe", "scenario", "--here", name, (char *)NULL);
    check_fail(__FILE__, __LINE__, "cannot start the scenario %s", name);
}

long process_figure(const char *name) {
    char line[256];
    long figure = -1;
    size_t length = strlen(name);
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, name, length) == 0 && line[length] == ':')
            figure = strtol(line + length + 1, NULL, 10);
    fclose(status);
    CHECK(figure >= 0);
    return figure;
}

void await_thread_count(int threads) {
    while (process_figure("Threads") != threads) pause_microseconds(1000);
}

static int running_threads(void) {
    glob_t threads;
    int running = 0;
    CHECK_EQ(glob("/proc/self/task/*/stat", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char line[512];
        FILE *stat = fopen(threads.gl_pathv[i], "r");
        if (!stat) continue;
        if (fgets(line, sizeof line, stat)) running += strstr(line, ") S ") == NULL;
        fclose(stat);
    }
    globfree(&threads);
    return running;
}

// Several looks in a row, so that a thread that only naps between spins does not pass.
void await_other_threads_asleep(void) {
    for (int quiet = 0; quiet < 5; quiet = running_threads() == 1 ? quiet + 1 : 0)
        pause_microseconds(1000);
}

int allowed_cpus(void) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return CPU_COUNT(&cpus);
}

void confine_to_one_cpu(void) {
    cpu_set_t cpus;
    CHECK_EQ(sched_getaffinity(getpid(), sizeof cpus, &cpus), 0);
    int first = 0;
    while (!CPU_ISSET(first, &cpus)) first++;
    CPU_ZERO(&cpus);
    CPU_SET(first, &cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

int count_lines(const char *text) {
    int lines = 0;
    for (; *text; text++) lines += *text == '\n';
    return lines;
}
