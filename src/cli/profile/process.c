// The command stays between the program and whoever started it, and tries not to show.
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/launch.h"
#include "cli/profile/run.h"
#include "os/clock.h"

// Job control stops and continues the command along with the program.
static sigset_t awaited_signals(void) {
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

// The terminal signals the whole group, so the program has had those. A hang-up may come only to
// the session's leader.
static bool is_for_program(const siginfo_t *signal, pid_t program) {
    if (signal->si_code > 0) return signal->si_signo == SIGHUP || signal->si_signo == SIGALRM;
    return signal->si_pid != program;
}

// SIGCHLD is blocked, so one that comes after a look stays pending.
static int await_program(struct run *run, const sigset_t *signals) {
    int status;
    while (waitpid(run->process, &status, WNOHANG) == 0) {
        int64_t rest = contention_look(run);
        siginfo_t signal;
        if (sigtimedwait(signals, &signal, &(struct timespec){rest / SECOND, rest % SECOND}) > 0 &&
            is_for_program(&signal, run->process))
            kill(run->process, signal.si_signo);
    }
    return status;
}

void run_program(struct run *run) {
    sigset_t signals = awaited_signals(), inherited_mask;
    sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);
    run->process = fork();
    if (run->process < 0) fatal("cannot start '%s': %s", run->argv[0], strerror(errno));
    if (run->process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // The one signal that cannot be passed on.
        signal(SIGCHLD, inherited_action);
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        launch_on_heddle(run->argv);
    }
    run->status = await_program(run, &signals);
    run->end = clock_ns();

    // What ended the program must not end the report, but a later interrupt may.
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0) continue;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

// An interrupt from the terminal is the parent's affair, which may still want its report.
void run_beside_parent(struct run *run, const char *path) {
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    run->process = getppid();
    if (puts(path) < 0 || fflush(stdout)) fatal("cannot name the recording: %s", strerror(errno));
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    while (poll(&input, 1, (int)(contention_look(run) / MILLISECOND) + 1) <= 0) continue;
    run->end = clock_ns();
    recording_read_times(run);
}

int run_pass_status_on(const struct run *run) {
    if (WIFEXITED(run->status)) return WEXITSTATUS(run->status);
    int number = WTERMSIG(run->status);
    prctl(PR_SET_DUMPABLE, 0); // The command's core would replace the program's.
    signal(number, SIG_DFL);
    raise(number);
    return 128 + number;
}
