// Real threads on this machine, checked against what the kernel says.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "binding.h"
#include "check.h"

// An unbound worker may make two or three calls to leave a teammate's CPU.
static atomic_int bind_calls, bind_calls_of_primary;
void (*_Atomic instead_of_binding)(void);

// Takes the place of the C library's function, for the runtime too.
int sched_setaffinity(pid_t pid, size_t size, const cpu_set_t *cpuset) {
    bind_calls++;
    bind_calls_of_primary += gettid() == getpid();
    if (!instead_of_binding) return (int)syscall(SYS_sched_setaffinity, pid, size, cpuset);
    instead_of_binding();
    return 0;
}

static cpu_set_t own_cpus(void) {
    cpu_set_t cpus;
    CHECK(!sched_getaffinity(0, sizeof cpus, &cpus));
    return cpus;
}

static int count_own_cpus(void) {
    cpu_set_t cpus = own_cpus();
    return CPU_COUNT(&cpus);
}

static void check_bound_to(int place) {
    CHECK_EQ(omp_get_place_num(), place);
    cpu_set_t cpus = own_cpus();
    int count = omp_get_place_num_procs(place), ids[CPU_SETSIZE];
    omp_get_place_proc_ids(place, ids);
    CHECK_EQ(CPU_COUNT(&cpus), count);
    for (int i = 0; i < count; i++) CHECK(CPU_ISSET(ids[i], &cpus));
}

#define NEEDS_TWO_CPUS()                                                                           \
    if (count_own_cpus() < 2) SKIP("needs two CPUs")

PROCESS_TEST(each_thread_runs_on_the_cpus_of_its_place, "OMP_PLACES=threads(2)") {
    NEEDS_TWO_CPUS();
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2) proc_bind(close)
        check_bound_to(omp_get_thread_num());
#pragma omp parallel num_threads(2) proc_bind(master)
        check_bound_to(0);
#pragma omp parallel num_threads(6) proc_bind(spread)
        check_bound_to(omp_get_thread_num() / 3);
    }
}

PROCESS_TEST(nested_teams_are_bound_inside_their_partitions, "OMP_PLACES=threads(2)",
             "OMP_PROC_BIND=spread,close") {
    NEEDS_TWO_CPUS();
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
        check_bound_to(omp_get_ancestor_thread_num(1));
#pragma omp parallel num_threads(2) proc_bind(close)
#pragma omp parallel num_threads(2)
        check_bound_to((omp_get_ancestor_thread_num(1) + omp_get_thread_num()) % 2);
    }
}

PROCESS_TEST(a_thread_binds_only_when_its_place_changes, "OMP_PLACES=threads(2)") {
    NEEDS_TWO_CPUS();
    CHECK_EQ(omp_get_num_places(), 2);
    bind_calls = 0; // On Intel's hybrid processors hwloc makes some.
    for (int round = 0; round < 100; round++) {
#pragma omp parallel num_threads(2) proc_bind(close)
        check_bound_to(omp_get_thread_num());
#pragma omp parallel num_threads(2) proc_bind(spread)
        check_bound_to(omp_get_thread_num());
    }
    CHECK_EQ(bind_calls, 2);
#pragma omp parallel num_threads(2) proc_bind(master)
    check_bound_to(0);
    CHECK_EQ(bind_calls, 3);
}

// From here on any thread's system call ends the process, but for those with which a thread waits
// when the machine is busy.
static bool forbid_system_calls(void) {
#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(futex),
        ALLOW(sched_yield),
        ALLOW(getrusage),
        ALLOW(rt_sigprocmask),
        ALLOW(getcpu),
        ALLOW(membarrier),
        ALLOW(clock_gettime),
        ALLOW(exit_group),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program);
}

static void run_regions(int count) {
    atomic_int threads = 0;
    for (int i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        threads += omp_get_place_num() >= 0;
    }
    CHECK_EQ(threads, 2 * count);
}

PROCESS_TEST(a_warm_bound_region_makes_no_system_call, "OMP_PROC_BIND=close") {
    run_regions(2);
    if (!forbid_system_calls()) SKIP("needs seccomp");
    run_regions(200);
    _exit(EXIT_SUCCESS);
}

static void check_nothing_is_bound(void) {
    int cpus = count_own_cpus();
    CHECK_EQ(omp_get_num_places(), 0);
    CHECK_EQ(omp_get_num_procs(), cpus);
#pragma omp parallel num_threads(12) proc_bind(spread)
    CHECK(omp_get_place_num() == -1 && count_own_cpus() == cpus);
    CHECK_EQ(bind_calls_of_primary, 0);
}

PROCESS_TEST(nothing_is_bound_by_default, "OMP_NUM_THREADS=2") { check_nothing_is_bound(); }

PROCESS_TEST(proc_bind_false_overrides_places, "OMP_PROC_BIND=false", "OMP_PLACES=cores") {
    check_nothing_is_bound();
}

PROCESS_TEST(kmp_affinity_disabled_overrides_places, "KMP_AFFINITY=disabled", "OMP_PLACES=cores") {
    check_nothing_is_bound();
    CHECK_EQ(bind_calls, 0);
}

// Members that spin for each other on one CPU would otherwise make a worker move.
PROCESS_TEST(kmp_affinity_disabled_keeps_workers_from_moving, "KMP_AFFINITY=disabled",
             "HEDDLE_FOLD=off") {
    for (int round = 0; round < 20; round++) {
        atomic_int arrived = 0;
#pragma omp parallel num_threads(4)
        {
            arrived++;
            while (atomic_load(&arrived) < 4) continue;
        }
    }
    CHECK_EQ(bind_calls, 0);
}

PROCESS_TEST(a_synthetic_machine_is_reported_but_not_bound_to,
             "HWLOC_SYNTHETIC=package:2 core:4 pu:2", "OMP_PLACES=cores", "OMP_PROC_BIND=spread") {
    int cpus_before = count_own_cpus();
    CHECK_EQ(omp_get_num_procs(), 16);
    CHECK_EQ(omp_get_max_threads(), 16);
#pragma omp parallel num_threads(2)
    {
        char cpus[16];
        omp_capture_affinity(cpus, sizeof cpus, "%A");
        if (cpus[1] == ',') cpus[1] = '-'; // As libomp writes two neighbours.
        CHECK_TEXT(cpus, omp_get_thread_num() ? "8-9" : "0-1");
        CHECK_EQ(omp_get_place_num(), 4 * omp_get_thread_num());
        CHECK_EQ(omp_get_partition_num_places(), 4);
        CHECK_EQ(count_own_cpus(), cpus_before);
    }
    CHECK_EQ(bind_calls_of_primary, 0);
}

PROCESS_TEST(a_forked_child_starts_unbound_and_binds_its_own_team, "OMP_PLACES=threads(2)") {
    NEEDS_TWO_CPUS();
    int cpus = count_own_cpus(), status;
    run_regions(1);
    CHECK_EQ(omp_get_num_procs(), cpus);
    if (fork() == 0) {
        CHECK_EQ(count_own_cpus(), cpus);
#pragma omp parallel num_threads(2)
        check_bound_to(omp_get_thread_num());
        _exit(EXIT_SUCCESS);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

SCENARIO(two_threads) {
    atomic_int threads = 0;
#pragma omp parallel num_threads(2)
    threads++;
    CHECK_EQ(threads, 2);
    printf("%d places\n", omp_get_num_places());
}

TEST(a_bad_list_gets_one_warning_and_the_program_runs_unbound) {
    struct outcome outcome = RUN_SCENARIO(two_threads, "OMP_PLACES={0,1},{2;3}");
    CHECK_EQ(outcome.status, 0);
    CHECK_TEXT(outcome.output,
               "heddle: warning: OMP_PLACES=\"{0,1},{2;3}\" is ignored: at character "
               "9 (\";3}\"), expected ',' or '}' (a range is first:count)\n"
               "0 places\n");
}

TEST(verbose_prints_the_map_and_each_binding) {
    struct outcome outcome = RUN_SCENARIO(two_threads, "HWLOC_SYNTHETIC=package:2 core:2 pu:1",
                                          "KMP_AFFINITY=verbose,scatter", "OMP_NUM_THREADS=2");
    CHECK_CONTAINS(outcome.output, "4 performance cores\n");
    CHECK_CONTAINS(outcome.output, "CPU 3: package 1, NUMA node 0, cache 1, core 3, performance");
    CHECK_CONTAINS(outcome.output, "would be bound to place 1: CPUs 2\n");
}

TEST(verbose_alone_prints_the_map_and_binds_nothing) {
    struct outcome outcome = RUN_SCENARIO(two_threads, "KMP_AFFINITY=verbose", "OMP_NUM_THREADS=2");
    CHECK_CONTAINS(outcome.output, "threads are not bound\n0 places\n");
}

TEST(another_major_version_of_hwloc_in_the_process_is_not_mixed_with_ours) {
    struct outcome outcome = RUN_SCENARIO(two_threads, "LD_PRELOAD=" OTHER_HWLOC,
                                          "HWLOC_SYNTHETIC=package:3 pu:2", "OMP_PLACES=sockets");
    CHECK_TEXT(outcome.output, "3 places\n");
}
