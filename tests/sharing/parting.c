// When a worker leaves a CPU that it shares. The linker sends its system calls to a simulated
// kernel with three CPUs.
#include <sched.h>

#include "check.h"
#include "os/clock.h"
#include "os/threads.h"
#include "os/usage.h"
#include "sync/cpu_sharing.h"

enum { CPUS = 3, ALL = 7 };

static struct kernel {
    int cpu, filter_mode;
    unsigned mask, ready_threads;
    unsigned mask_given_on_the_way;
} kernel;

int __wrap_sched_getcpu(void) { return kernel.cpu; }
int __wrap_prctl(UNUSED int option) { return kernel.filter_mode; }

int __wrap_sched_getaffinity(UNUSED pid_t thread, size_t size, cpu_set_t *cpus) {
    CPU_ZERO_S(size, cpus);
    for (int cpu = 0; cpu < CPUS; cpu++)
        if (kernel.mask >> cpu & 1) CPU_SET_S(cpu, size, cpus);
    return 0;
}

int __wrap_sched_setaffinity(UNUSED pid_t thread, size_t size, const cpu_set_t *cpus) {
    CHECK_EQ(kernel.filter_mode, 0);
    kernel.mask = 0;
    for (int cpu = 0; cpu < CPUS; cpu++) kernel.mask |= !!CPU_ISSET_S(cpu, size, cpus) << cpu;
    if (!(kernel.mask >> kernel.cpu & 1)) kernel.cpu = __builtin_ctz(kernel.mask);
    if (kernel.mask_given_on_the_way) kernel.mask = kernel.mask_given_on_the_way;
    kernel.mask_given_on_the_way = 0;
    return 0;
}

int os_current_cpu(void) { return kernel.cpu; }
struct os_load os_load(void) { return (struct os_load){CPUS, kernel.ready_threads}; }

static struct waiter primary, worker, third;
static int64_t now = SECOND;

static void run_on(int cpu, struct waiter *waiter) {
    kernel.cpu = cpu;
    cpu_mark(waiter);
}

// The worker shares CPU 0 with the primary thread, and a third thread has CPU 1.
static void begin(unsigned ready_threads) {
    kernel = (struct kernel){.mask = ALL, .ready_threads = ready_threads};
    worker.patience = (struct patience){.is_worker = true, .may_move = true};
    run_on(1, &third);
    run_on(0, &primary);
    cpu_try_to_part(&primary, now += SECOND);
    CHECK(cpu_is_shared(&worker));
}

static void take_turn(int64_t length) {
    worker.patience.seen_ns = now;
    cpu_note_turn(&worker, now += length);
}

static void take_long_turns(void) {
    for (int i = 0; i < 2; i++) take_turn(4 * MILLISECOND);
}

TEST(a_worker_sleeps_first_and_then_moves_to_an_idle_cpu) {
    begin(CPUS);
    CHECK(cpu_try_to_part(&worker, now) && kernel.cpu == 0);
    CHECK(!cpu_try_to_part(&worker, now += MILLISECOND));
    CHECK(kernel.cpu == 2 && kernel.mask == ALL);
}

TEST(a_worker_that_is_woken_on_its_wakers_cpu_moves_at_once) {
    begin(CPUS);
    run_on(0, &primary);
    cpu_after_sleep(&worker, now);
    CHECK(kernel.cpu == 2 && kernel.mask == ALL);
}

TEST(on_a_full_machine_only_long_turns_move_a_worker) {
    begin(CPUS + 1);
    for (int i = 0; i < 100; i++) {
        take_turn(100 * MICROSECOND);
        cpu_try_to_part(&worker, now);
    }
    take_turn(4 * MILLISECOND);
    CHECK_EQ(kernel.cpu, 0);
    take_turn(4 * MILLISECOND);
    CHECK(kernel.cpu == 2 && kernel.mask == ALL);
}

TEST(a_worker_keeps_apart_for_a_while_after_long_turns) {
    begin(CPUS + 1);
    take_long_turns();
    for (int64_t pause = MILLISECOND; pause <= SECOND; pause *= 1000) {
        run_on(0, &primary);
        cpu_after_sleep(&worker, now += pause);
        CHECK_EQ(kernel.cpu, pause < SECOND ? 2 : 0);
    }
}

TEST(the_programs_own_threads_never_move) {
    begin(CPUS);
    worker.patience.is_worker = worker.patience.may_move = false;
    take_long_turns();
    for (int i = 0; i < 3; i++) cpu_try_to_part(&worker, now += SECOND);
    CHECK_EQ(kernel.cpu, 0);
}

TEST(a_worker_stays_inside_its_mask_and_off_its_teammates_cpus) {
    begin(CPUS);
    kernel.mask = 3;
    take_long_turns();
    CHECK(kernel.cpu == 0 && kernel.mask == 3);
}

TEST(a_worker_in_a_sandbox_does_not_touch_its_mask) {
    begin(CPUS);
    kernel.filter_mode = 2;
    take_long_turns();
    CHECK(kernel.cpu == 0 && kernel.mask == ALL);
}

TEST(a_worker_that_moves_keeps_its_mask_or_one_that_it_is_given_on_the_way) {
    begin(CPUS);
    kernel.mask = 5;
    take_long_turns();
    CHECK(kernel.cpu == 2 && kernel.mask == 5);
    begin(CPUS);
    kernel.mask_given_on_the_way = 6;
    take_long_turns();
    CHECK_EQ(kernel.mask, 6);
}
