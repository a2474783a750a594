// Processes that the system refuses CPUs, threads, memory, stack, files or system calls.
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "process.h"

enum { MIB = 1 << 20 };

// From now on the system call ends in `action` if any of `flags` (0: always) is in its third
// argument. Threads and programs that this process starts inherit the rule.
static bool filter_call(unsigned number, unsigned flags, unsigned action) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, flags, 0, flags != 0),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool refuse_call(unsigned number, unsigned error) {
    return filter_call(number, 0, SECCOMP_RET_ERRNO | error);
}

static bool limit(int resource, rlim_t value) {
    struct rlimit limits;
    getrlimit(resource, &limits);
    limits.rlim_cur = value;
    return setrlimit(resource, &limits) == 0;
}

SCENARIO(uses_full_teams) {
    CHECK(omp_get_max_threads() >= 1 && omp_get_num_procs() >= 1);
    for (int round = 0; round < 20; round++) {
        CHECK_EQ(members_of_team(4), 4);
        exercise_team(3);
        pause_microseconds(100L * round);
    }
}

PROCESS_TEST(the_runtime_opens_no_file_for_writing, "OMP_PLACES=cores") {
    if (!filter_call(SYS_openat, O_WRONLY | O_RDWR | O_CREAT, SECCOMP_RET_KILL_PROCESS))
        SKIP("needs seccomp");
    become_scenario("uses_full_teams");
}

PROCESS_TEST(teams_are_made_and_bound_where_no_file_can_be_read, "OMP_PLACES=cores") {
    if (!refuse_call(SYS_openat, ENOENT)) SKIP("needs seccomp");
    uses_full_teams();
}

PROCESS_TEST(teams_work_with_no_descriptor_to_spare, "OMP_PLACES=cores") {
    CHECK(limit(RLIMIT_NOFILE, 0));
    uses_full_teams();
}

PROCESS_TEST(teams_work_where_optional_system_calls_are_refused, "OMP_PROC_BIND=spread") {
    if (!refuse_call(SYS_membarrier, ENOSYS)) SKIP("needs seccomp");
    CHECK(refuse_call(SYS_sched_setaffinity, EPERM) && refuse_call(SYS_sched_getaffinity, EPERM));
    become_scenario("uses_full_teams");
}

// A sandbox often closes only after the program has started up.
PROCESS_TEST(teams_work_where_membarrier_is_refused_later, "OMP_WAIT_POLICY=passive") {
    exercise_team(2);
#pragma omp parallel num_threads(2)
    refuse_call(SYS_membarrier, EPERM);
    uses_full_teams();
}

PROCESS_TEST(the_default_team_fits_a_mask_narrowed_before_first_use) {
    confine_to_one_cpu();
    CHECK_EQ(omp_get_max_threads(), 1);
    CHECK_EQ(members_of_team(3), 3);
}

PROCESS_TEST(new_workers_stay_inside_a_mask_narrowed_after_first_use) {
    CHECK_EQ(omp_get_num_procs(), allowed_cpus());
    confine_to_one_cpu();
    CHECK_EQ(omp_get_num_procs(), 1);
#pragma omp parallel num_threads(3)
    CHECK_EQ(allowed_cpus(), 1);
}

static void use_what_threads_there_are(void) {
    for (int round = 0; round < 3; round++) {
        int members = members_of_team(300), iterations = 0;
        CHECK(members >= 1 && members < 300);
#pragma omp parallel num_threads(2)
        exercise_team(300);
#pragma omp teams distribute num_teams(300) reduction(+ : iterations)
        for (int i = 0; i < 1000; i++) iterations++;
        CHECK_EQ(iterations, 1000);
    }
}

SCENARIO(runs_out_of_address_space) {
    CHECK(limit(RLIMIT_AS, process_figure("VmSize") * 1024 + 60L * MIB));
    use_what_threads_there_are();
}

TEST(refused_threads_give_smaller_teams_and_one_warning) {
    struct outcome outcome =
        RUN_SCENARIO(runs_out_of_address_space, "OMP_STACKSIZE=8M", "OMP_MAX_ACTIVE_LEVELS=2");
    CHECK_CONTAINS(outcome.output, "heddle: ");
    CHECK_EQ(count_lines(outcome.output), 1);
    CHECK_EQ(outcome.status, 0);
}

PROCESS_TEST(regions_run_where_no_thread_can_be_made) {
    if (!refuse_call(SYS_clone3, ENOSYS)) SKIP("needs seccomp");
    CHECK(refuse_call(SYS_clone, EAGAIN));
    use_what_threads_there_are();
}

// After a refusal the runtime lets a second pass before it asks again.
PROCESS_TEST(teams_grow_again_once_threads_can_be_had, "OMP_STACKSIZE=8M") {
    CHECK(limit(RLIMIT_AS, process_figure("VmSize") * 1024 + 30L * MIB));
    CHECK(members_of_team(12) < 12);
    if (!limit(RLIMIT_AS, RLIM_INFINITY)) SKIP("the address space has a hard limit");
    while (members_of_team(12) != 12) pause_microseconds(50000);
}

static __attribute__((noinline)) int use_stack(size_t bytes) {
    volatile char frame[16384];
    frame[0] = 1;
    return bytes > sizeof frame ? use_stack(bytes - sizeof frame) * frame[0] : 1;
}

SCENARIO(workers_use_seven_mib_of_stack) {
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() != 0) CHECK(use_stack(7L * MIB));
}

PROCESS_TEST(an_unlimited_stack_gives_workers_the_usual_size) {
    if (!limit(RLIMIT_STACK, RLIM_INFINITY)) SKIP("the stack has a hard limit");
    become_scenario("workers_use_seven_mib_of_stack");
}

PROCESS_TEST(the_stack_size_setting_overrides_a_small_limit, "OMP_STACKSIZE=7300K") {
    CHECK(limit(RLIMIT_STACK, MIB / 4));
    become_scenario("workers_use_seven_mib_of_stack");
}

PROCESS_TEST(teams_work_under_a_tiny_stack_limit) {
    CHECK(limit(RLIMIT_STACK, MIB / 8));
    become_scenario("uses_full_teams");
}

PROCESS_TEST(teams_work_under_a_stack_limit_larger_than_memory) {
    if (!limit(RLIMIT_STACK, (rlim_t)MIB * MIB)) SKIP("the stack has a hard limit");
    become_scenario("uses_full_teams");
}

SCENARIO(uses_a_default_team) {
    CHECK(limit(RLIMIT_AS, process_figure("VmSize") * 1024 + 400L * MIB));
    exercise_team(omp_get_max_threads());
    exercise_team(2);
}

TEST(no_setting_out_of_range_is_fatal) {
    const char *settings[] = {
        "OMP_NUM_THREADS=0",       "OMP_NUM_THREADS=-3",        "OMP_NUM_THREADS=99999999999999",
        "OMP_NUM_THREADS=30000",   "OMP_NUM_THREADS=",          "OMP_NUM_THREADS=\"2\"",
        "OMP_STACKSIZE=1B",        "OMP_STACKSIZE=999999G",     "OMP_THREAD_LIMIT=0",
        "OMP_SCHEDULE=dynamic,-1", "OMP_MAX_ACTIVE_LEVELS=1e9", "OMP_PLACES={99999}",
        "OMP_PLACES={0:",          "OMP_PROC_BIND=sideways",    "GOMP_CPU_AFFINITY=5000-6000",
        "KMP_BLOCKTIME=-1",        "KMP_AFFINITY=,,",           "OMP_ALLOCATOR=none"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        struct outcome outcome = RUN_SCENARIO(uses_a_default_team, settings[i]);
        if (outcome.status != 0 || count_lines(outcome.output) > 2)
            check_fail(__FILE__, __LINE__, "%s gave status %d and: %s", settings[i], outcome.status,
                       outcome.output);
    }
}

PROCESS_TEST(no_thread_count_out_of_range_is_fatal) {
    CHECK(limit(RLIMIT_AS, process_figure("VmSize") * 1024 + 200L * MIB));
    const int counts[] = {-5, 0, __INT_MAX__};
    for (int i = 0; i < 3; i++) {
        omp_set_num_threads(counts[i]);
        CHECK(omp_get_max_threads() >= 1);
        CHECK(members_of_team(counts[i]) >= 1);
    }
}
