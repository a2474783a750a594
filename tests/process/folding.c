// Folding: members take turns on fewer kernel threads, and the program cannot tell.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <glob.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process.h"

#define FOLDED "HEDDLE_FOLD=always"
enum { THREADS = 4 };

// The kernel thread that runs the caller, asked for without the C library.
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

// Only a thread that has lent its context blocks SIGSEGV.
static int parked_threads(void) {
    glob_t threads;
    int parked = 0;
    CHECK_EQ(glob("/proc/self/task/*/status", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char text[4096] = "";
        int file = open(threads.gl_pathv[i], O_RDONLY);
        const char *mask = read(file, text, sizeof text - 1) > 0 ? strstr(text, "SigBlk:") : NULL;
        close(file);
        if (mask && !strstr(text, "heddle-overseer"))
            parked += (int)(strtoull(mask + 7, NULL, 16) >> (SIGSEGV - 1) & 1);
    }
    globfree(&threads);
    return parked;
}

static bool region_is_folded(void) {
    for (int i = 0; i < 20; i++) CHECK_EQ(members_of_team(THREADS), THREADS);
    return parked_threads() >= THREADS - 1;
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

static void skip_without_traps(void) {
    enum { SET_SYSCALL_USER_DISPATCH = 59 };
#ifdef __x86_64__
    if (syscall(SYS_prctl, SET_SYSCALL_USER_DISPATCH, 0, 0, 0, 0) == 0) return;
#endif
    exit(77);
}

PROCESS_TEST(a_folded_member_that_bypasses_the_c_library_gets_its_own_answer, FOLDED) {
    skip_without_traps();
    pid_t (*looked_up)(void) = (pid_t(*)(void))dlsym(RTLD_DEFAULT, "gettid");
    long ids[THREADS];
#pragma omp parallel num_threads(THREADS)
    ids[omp_get_thread_num()] = kernel_thread();
    for (int asker = 0; asker < 2 * THREADS; asker++) {
        await_folding();
#pragma omp parallel num_threads(THREADS)
        {
            free(memset(malloc(1 << 20), 1, 1)); // This maps memory, which needs no unfolding.
#pragma omp masked filter(asker % THREADS)
            CHECK_EQ(asker < THREADS ? kernel_thread() : looked_up(), ids[asker % THREADS]);
        }
    }
}

// A crash reporter or a test framework does this with every fatal signal.
PROCESS_TEST(a_program_may_save_and_restore_the_handler_for_traps, FOLDED) {
    skip_without_traps();
    struct sigaction saved;
    await_folding();
    CHECK_EQ(sigaction(SIGSYS, &(struct sigaction){.sa_handler = SIG_IGN}, &saved), 0);
    CHECK_EQ(sigaction(SIGSYS, &saved, NULL), 0);
    await_folding();
#pragma omp parallel num_threads(THREADS)
    CHECK_EQ(munmap(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1), 0);
}

// The guest spins on the primary thread's kernel thread, so the two change places. The guest's call
// then interrupts whoever is on its own.
PROCESS_TEST(no_sleep_is_cut_short_by_a_member_that_needs_its_kernel_thread, FOLDED) {
    skip_without_traps();
    signal_count sleeping = {0};
    await_folding();
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            count_up(&sleeping);
            CHECK_EQ(usleep(60000), 0);
        } else {
            while (!count_of(&sleeping)) continue;
            for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.02;) continue;
            CHECK(kernel_thread() != getpid());
        }
    }
}

PROCESS_TEST(serial_code_gets_the_lowest_descriptor_beside_a_folded_team, FOLDED) {
    await_folding();
    int lowest = dup(STDERR_FILENO);
    for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.4;) {
        CHECK_EQ(members_of_team(THREADS), THREADS);
        for (int i = 0; i < 2000; i++) CHECK(close(lowest) == 0 && dup(STDERR_FILENO) == lowest);
    }
}

// The guest spins on the primary thread's kernel thread, which the primary thread then needs.
PROCESS_TEST(the_primary_thread_gets_its_kernel_thread_back_from_a_spinning_member, FOLDED) {
    skip_without_traps();
    signal_count asked = {0};
    await_folding();
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            CHECK_EQ(kernel_thread(), getpid());
            count_up(&asked);
        }
        while (!count_of(&asked)) continue;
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
    CHECK(signal(SIGSYS, SIG_DFL) == SIG_DFL);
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

static bool is_blocked(int number) {
    sigset_t set;
    pthread_sigmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, number);
}

// The write raises SIGPIPE, which the worker has had blocked since it began.
PROCESS_TEST(members_do_not_get_the_primary_threads_new_signal_mask, FOLDED) {
    int ends[2];
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    await_folding();
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    CHECK_EQ(write(ends[1], "", 1), -1);
}

static void install_again_and_sleep(int number) {
    signal(number, install_again_and_sleep);
    sleep(0);
    count_up(&answered);
}

PROCESS_TEST(a_handler_that_interrupts_a_folded_member_leaves_no_signal_blocked, FOLDED) {
    signal(SIGINT, install_again_and_sleep);
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    kill(getpid(), SIGINT);
    await_count(&answered, 1);
#pragma omp parallel num_threads(THREADS)
    CHECK(!is_blocked(SIGINT));
}

static void give_a_member_its_own_directory(void) {
    bool is_refused = false;
    CHECK_EQ(chdir("/"), 0);
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(1)
    is_refused = unshare(CLONE_FS) || chdir("/proc");
    if (is_refused) exit(77);
}

PROCESS_TEST(a_worker_that_parts_from_the_others_ends_folding, FOLDED) {
    await_folding();
    give_a_member_its_own_directory();
    check_never_folds();
}

// No guard is there yet to see the calls.
PROCESS_TEST(a_worker_with_a_directory_of_its_own_is_not_folded, "HEDDLE_FOLD=auto") {
    confine_to_one_cpu();
    give_a_member_its_own_directory();
    for (int i = 0; i < 5000; i++) CHECK(!region_is_folded());
}

PROCESS_TEST(a_worker_with_rights_of_its_own_is_not_folded, "HEDDLE_FOLD=auto") {
    if (prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L)) exit(77);
    confine_to_one_cpu();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(1)
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L), 0);
    for (int i = 0; i < 5000; i++) CHECK(!region_is_folded());
}

PROCESS_TEST(a_handler_that_blocks_every_signal_ends_folding, FOLDED) {
    struct sigaction action = {.sa_handler = answer};
    sigfillset(&action.sa_mask);
    await_folding();
    sigaction(SIGINT, &action, NULL);
    check_never_folds();
}

PROCESS_TEST(a_library_that_was_just_loaded_gets_each_members_own_answer, FOLDED) {
    long ids[THREADS];
#pragma omp parallel num_threads(THREADS)
    ids[omp_get_thread_num()] = gettid();
    await_folding();
    // The name has no folder, so it is found only if dlopen sees who has called it.
    void *library = dlopen("libthread-id-gcc.so", RTLD_NOW);
    CHECK(library);
    long (*thread_id)(void) = (long (*)(void))dlsym(library, "thread_id");
#pragma omp parallel num_threads(THREADS)
    CHECK_EQ(thread_id(), ids[omp_get_thread_num()]);
}

static signal_count list_stage;

static int hold_list(struct dl_phdr_info *object, size_t size, void *data) {
    (void)object, (void)size, (void)data;
    count_up(&list_stage);
    await_count(&list_stage, 3);
    return 1;
}

static void *walk_list(void *unused) {
    await_count(&list_stage, 1);
    dl_iterate_phdr(hold_list, NULL);
    return unused;
}

PROCESS_TEST(folded_members_may_spin_while_a_thread_holds_the_list_of_libraries, FOLDED) {
    signal_count arrived = {0};
    pthread_t walker = start_thread(walk_list, NULL);
    await_folding();
    count_up(&list_stage);
    while (count_of(&list_stage) < 2) region_is_folded();
#pragma omp parallel num_threads(THREADS)
    {
        count_up(&arrived);
        while (count_of(&arrived) < THREADS) continue;
    }
    count_up(&list_stage);
    join_thread(walker);
}

PROCESS_TEST(folded_members_keep_their_own_floating_point_exceptions, FOLDED) {
    static volatile long double divisors[THREADS] = {0, 1, 0, 1};
    await_folding();
#pragma omp parallel num_threads(THREADS)
    {
        int me = omp_get_thread_num();
        feclearexcept(FE_ALL_EXCEPT);
        divisors[me] = 1 / divisors[me];
#pragma omp barrier
        CHECK_EQ(!fetestexcept(FE_DIVBYZERO), me % 2);
    }
}

#ifdef __clang__

PROCESS_TEST(the_affinity_routines_concern_the_folded_member_that_calls_them, FOLDED) {
    int cpus = allowed_cpus();
    char id[24];
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    {
        omp_capture_affinity(id, sizeof id, "%i");
        CHECK_EQ(strtol(id, NULL, 10), gettid());
    }
    await_folding();
#pragma omp parallel num_threads(THREADS)
#pragma omp masked filter(2)
    {
        kmp_affinity_mask_t mask;
        kmp_create_affinity_mask(&mask);
        kmp_set_affinity_mask_proc(sched_getcpu(), &mask);
        CHECK_EQ(kmp_set_affinity(&mask), 0);
        kmp_destroy_affinity_mask(&mask);
    }
    CHECK_EQ(allowed_cpus(), cpus);
}

#endif

PROCESS_TEST(a_bound_team_is_not_folded, FOLDED, "OMP_PROC_BIND=true") { check_never_folds(); }
PROCESS_TEST(no_team_is_folded_when_that_is_off, "HEDDLE_FOLD=off") {
    confine_to_one_cpu();
    check_never_folds();
}

// No time is asserted: however slow the machine, four threads on one CPU are never the better
// choice.
PROCESS_TEST(a_team_on_one_cpu_folds_with_no_setting, "HEDDLE_FOLD=default") {
    skip_without_traps();
    confine_to_one_cpu();
    await_folding();
}

PROCESS_TEST(choosing_how_to_fold_raises_no_floating_point_exception, "HEDDLE_FOLD=auto") {
    confine_to_one_cpu();
    feclearexcept(FE_ALL_EXCEPT);
    await_folding();
    CHECK_EQ(fetestexcept(FE_ALL_EXCEPT), 0);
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
