// Sharing a process and a machine: signals, floating-point modes, errno and idle time.
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process.h"

static signal_count handled;
static _Thread_local volatile sig_atomic_t handled_here;

static void note_signal(int number) {
    (void)number;
    handled_here = 1;
    count_up(&handled);
}

// Without SA_RESTART, so that the signal interrupts the runtime's waits.
static void handle(int number, void (*handler)(int)) {
    CHECK_EQ(sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL), 0);
}

static sigset_t set_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

// Workers take signals for a moment after a region, so the case tries until they have settled.
PROCESS_TEST(idle_workers_leave_a_signal_for_the_program_to_collect, "OMP_MAX_ACTIVE_LEVELS=2") {
    sigset_t set = set_of(SIGTERM);
    handle(SIGTERM, note_signal);
#pragma omp parallel num_threads(3)
    exercise_team(2);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    for (int collected = 0, tries = 0; collected < 3; tries++) {
        CHECK(tries < 500);
        await_other_threads_asleep();
        kill(getpid(), SIGTERM);
        pause_microseconds(20000);
        collected = sigtimedwait(&set, NULL, &(struct timespec){0}) == SIGTERM ? collected + 1 : 0;
    }
}

PROCESS_TEST(a_sleeping_worker_answers_a_signal_aimed_at_it) {
    const int numbers[] = {SIGUSR1, SIGUSR2, SIGURG, SIGRTMIN, SIGRTMAX};
    pthread_t worker;
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    worker = pthread_self();
    for (int i = 0; i < 5; i++) {
        handle(numbers[i], note_signal);
        await_other_threads_asleep();
        pthread_kill(worker, numbers[i]);
        await_count(&handled, i + 1);
    }
}

PROCESS_TEST(members_block_the_signals_that_the_program_blocked_first) {
    sigset_t set = set_of(SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3)
        {
            sigset_t mask;
            pthread_sigmask(SIG_BLOCK, NULL, &mask);
            CHECK(sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGPROF));
        }
        pause_microseconds(300000);
    }
}

static void interrupt_team(const pthread_t *members) {
    for (int i = 0; i < omp_get_num_threads(); i++) pthread_kill(members[i], SIGPROF);
    pause_microseconds(100);
}

PROCESS_TEST(members_take_signals_and_no_wait_ends_early, "OMP_WAIT_POLICY=passive") {
    pthread_t members[3];
    int steps = 0;
    handle(SIGPROF, note_signal);
#pragma omp parallel num_threads(3)
    {
        members[omp_get_thread_num()] = pthread_self();
#pragma omp barrier
        for (int round = 1; round <= 40; round++) {
#pragma omp critical
            {
                int before = steps;
                interrupt_team(members);
                steps = before + 1;
            }
#pragma omp barrier
            CHECK_EQ(steps, 3 * round);
            bool finished = false;
#pragma omp task shared(finished)
            {
                interrupt_team(members);
                finished = true;
            }
#pragma omp taskwait
            CHECK(finished);
#pragma omp barrier
        }
        CHECK(handled_here);
    }
}

static _Thread_local sigjmp_buf recovery;

static void recover(int number) { siglongjmp(recovery, number); }

// Garbage collectors and debuggers depend on this.
PROCESS_TEST(a_fault_on_a_worker_reaches_the_programs_handler) {
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, recover);
#pragma omp parallel num_threads(3)
    if (sigsetjmp(recovery, 1) == 0)
        *page = 1;
    else
        count_up(&handled);
    CHECK_EQ(count_of(&handled), 3);
}

PROCESS_TEST(the_runtime_keeps_no_signal_handler_and_no_descriptor) {
    struct sigaction before[SIGSYS + 1], after;
    int lowest_free = dup(STDOUT_FILENO);
    close(lowest_free);
    for (int number = 1; number <= SIGSYS; number++) sigaction(number, NULL, &before[number]);
    exercise_team(3);
    for (int number = 1; number <= SIGSYS; number++) {
        sigaction(number, NULL, &after);
        CHECK(after.sa_handler == before[number].sa_handler);
    }
    CHECK_EQ(fcntl(lowest_free, F_GETFD), -1);
}

PROCESS_TEST(waiting_leaves_errno_alone, "OMP_WAIT_POLICY=passive") {
#pragma omp parallel num_threads(4)
    for (int round = 0; round < 2000; round++) {
        errno = EDOM;
#pragma omp critical
        if (round % 8 == 0) sched_yield();
#pragma omp barrier
        CHECK_EQ(errno, EDOM);
    }
}

PROCESS_TEST(the_rounding_mode_holds_across_teams_nested_teams_and_leagues,
             "OMP_MAX_ACTIVE_LEVELS=2") {
    const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int i = 0; i < 4; i++) {
        fesetround(modes[i]);
#pragma omp parallel num_threads(3)
#pragma omp parallel num_threads(2)
        CHECK_EQ(fegetround(), modes[i]);
#pragma omp teams num_teams(2)
        CHECK_EQ(fegetround(), modes[i]);
    }
}

PROCESS_TEST(a_mode_that_all_have_set_reaches_the_members_that_sat_the_region_out) {
    CHECK_EQ(members_of_team(4), 4);
#pragma omp parallel num_threads(2)
    fesetround(FE_UPWARD);
#pragma omp parallel num_threads(6)
    CHECK_EQ(fegetround(), FE_UPWARD);
}

// The thread that is awaited goes on only once all the others sleep.
static void check_every_wait_sleeps(void) {
    int awaited = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp single
        await_other_threads_asleep();
#pragma omp critical
        if (!awaited++) await_other_threads_asleep();
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < 3; i++) {
#pragma omp ordered
            if (i == 0) await_other_threads_asleep();
        }
#pragma omp for ordered(1) schedule(static, 1)
        for (int i = 0; i < 3; i++) {
#pragma omp ordered depend(sink : i - 1)
            if (i == 0) await_other_threads_asleep();
#pragma omp ordered depend(source)
        }
#pragma omp single
        {
            signal_count started = {0};
#pragma omp task shared(started)
            {
                count_up(&started);
                await_other_threads_asleep();
            }
            await_count(&started, 1);
#pragma omp taskwait
        }
#pragma omp masked filter(2)
        await_other_threads_asleep();
    }
    await_other_threads_asleep();
    CHECK_EQ(awaited, 3);
}

PROCESS_TEST(every_long_wait_sleeps_by_default) { check_every_wait_sleeps(); }

PROCESS_TEST(every_wait_sleeps_under_the_passive_policy, "OMP_WAIT_POLICY=passive") {
    check_every_wait_sleeps();
}

// A waiter that spun out its time slice at each barrier would need minutes.
PROCESS_TEST(a_team_whose_members_move_to_one_cpu_makes_progress) {
    int rounds = 0;
#pragma omp parallel num_threads(2)
    {
        confine_to_one_cpu();
        for (int round = 0; round < 50000; round++) {
#pragma omp single
            rounds++;
        }
    }
    CHECK_EQ(rounds, 50000);
}
