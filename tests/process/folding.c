// Folding: members take turns on fewer kernel threads, and the program cannot tell.
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process.h"

#define FOLDED "HEDDLE_FOLD=always"
enum { THREADS = 4 };

// The kernel thread that really runs the caller. A call of the C library would unfold the team.
static long kernel_thread(void) {
#ifdef __x86_64__
    long result = SYS_gettid;
    __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
#else
    register long result __asm__("x0"), number __asm__("x8") = SYS_gettid;
    __asm__ volatile("svc 0" : "=r"(result) : "r"(number) : "memory");
#endif
    return result;
}

static bool region_is_folded(void) {
    long primary = kernel_thread();
    int on_primary = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : on_primary)
    on_primary += kernel_thread() == primary;
    return on_primary == THREADS;
}

// The case ends as skipped on an x86 processor whose thread pointer only the kernel may write.
static void await_folding(void) {
#ifdef __x86_64__
    if (!(getauxval(AT_HWCAP2) & 2)) exit(77);
#endif
    while (!region_is_folded()) continue;
}

static void check_never_folds(void) {
    for (int i = 0; i < 300; i++) {
        CHECK(!region_is_folded());
        pause_microseconds(200);
    }
}

static int own_number;
#pragma omp threadprivate(own_number)

PROCESS_TEST(folded_members_keep_their_identity_and_their_data, FOLDED) {
    pthread_t handles[THREADS];
    static const int modes[THREADS] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
#pragma omp parallel num_threads(THREADS)
    handles[own_number = omp_get_thread_num()] = pthread_self();
    await_folding();
    for (int round = 0; round < 100; round++) {
#pragma omp parallel num_threads(THREADS)
        {
            int me = omp_get_thread_num();
            errno = 100 + me;
            fesetround(modes[me]);
#pragma omp barrier
            CHECK_EQ(errno, 100 + me);
            CHECK_EQ(fegetround(), modes[me]);
            CHECK(own_number == me && pthread_equal(pthread_self(), handles[me]));
            CHECK_EQ(omp_get_num_threads(), THREADS);
        }
    }
}

PROCESS_TEST(a_folded_member_that_asks_the_kernel_gets_its_own_answer, FOLDED) {
    long ids[THREADS];
#pragma omp parallel num_threads(THREADS)
    ids[omp_get_thread_num()] = gettid();
    for (int asker = 0; asker < 2 * THREADS; asker++) {
        await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(asker % THREADS)
        CHECK_EQ(asker < THREADS ? gettid() : syscall(SYS_gettid), ids[asker % THREADS]);
    }
}

// Each member in turn waits for all the others, by a means that the runtime does not see.
static void wait_for_each_other(void (*pause)(void)) {
    for (int first = 0; first < THREADS; first++) {
        signal_count arrived = {0};
        await_folding();
#pragma omp parallel num_threads(THREADS)
        if (omp_get_thread_num() >= first) {
            count_up(&arrived);
            while (count_of(&arrived) < THREADS) pause();
        } else {
            count_up(&arrived);
        }
        CHECK_EQ(count_of(&arrived), THREADS);
    }
}

static void do_nothing(void) {}
static void yield(void) { sched_yield(); }

PROCESS_TEST(folded_members_may_spin_for_each_other, FOLDED) { wait_for_each_other(do_nothing); }
PROCESS_TEST(folded_members_may_yield_to_each_other, FOLDED) { wait_for_each_other(yield); }

// The guest blocks on the primary thread's kernel thread, and only the primary thread can free it.
PROCESS_TEST(a_folded_member_may_block_on_a_mutex_that_the_primary_thread_holds, FOLDED) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    long primary = kernel_thread();
    int entries = 0;
    await_folding();
#pragma omp parallel num_threads(THREADS)
    {
        if (omp_get_thread_num() == 0) pthread_mutex_lock(&mutex);
#pragma omp barrier
        if (omp_get_thread_num()) pthread_mutex_lock(&mutex);
        entries++;
        pthread_mutex_unlock(&mutex);
    }
    CHECK_EQ(entries, THREADS);
    CHECK_EQ(kernel_thread(), primary);
}

PROCESS_TEST(an_idle_process_unfolds_and_its_overseer_ends, FOLDED) {
    await_folding();
    await_thread_count(THREADS);
    await_other_threads_asleep();
}

static signal_count answered;
static pthread_t answerer;

static void answer(int number) {
    (void)number;
    answerer = pthread_self();
    count_up(&answered);
}

PROCESS_TEST(a_handler_for_signals_aimed_at_threads_ends_folding, FOLDED) {
    pthread_t worker;
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    worker = pthread_self();
    signal(SIGUSR2, answer);
    pthread_kill(worker, SIGUSR2);
    await_count(&answered, 1);
    CHECK(pthread_equal(answerer, worker));
    check_never_folds();
}

PROCESS_TEST(a_worker_with_a_signal_mask_of_its_own_is_not_folded, FOLDED) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(1)
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    check_never_folds();
}

PROCESS_TEST(a_bound_team_is_not_folded, FOLDED, "OMP_PROC_BIND=true") { check_never_folds(); }
PROCESS_TEST(no_team_is_folded_when_that_is_off, "HEDDLE_FOLD=off") {
    confine_to_one_cpu();
    check_never_folds();
}

// No time is asserted: however slow the machine, four threads on one CPU are never the better
// choice.
PROCESS_TEST(a_team_on_one_cpu_folds_with_no_setting, "HEDDLE_FOLD=auto") {
    confine_to_one_cpu();
    await_folding();
}

static void use_a_team(void) { exercise_team(THREADS); }

PROCESS_TEST(a_folded_member_forks, FOLDED) {
    await_folding();
    CHECK_IN_CHILD(use_a_team);
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(3)
    CHECK_IN_CHILD(use_a_team);
}

SCENARIO(exits_from_a_folded_member) {
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    exit(42);
}

TEST(a_folded_member_ends_the_process) {
    int status = RUN_SCENARIO(exits_from_a_folded_member, FOLDED).status;
    if (status == 77) SKIP("no team folds here");
    CHECK_EQ(status, 42);
}

static void *fold_and_end(void *unused) {
    await_folding();
    return unused;
}

PROCESS_TEST(threads_end_while_their_teams_are_folded, FOLDED) {
    for (int round = 0; round < 3; round++) run_in_threads(2, fold_and_end);
    await_thread_count(1);
}
