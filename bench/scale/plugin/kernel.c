// A plugin cannot cancel a system call. So the model first does what the call means, in virtual
// time. It then changes the program's memory so that the real call returns at once, and afterwards
// puts the memory back and replaces the result. No other thread runs in between.
#include "kernel.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "../requests.h"
#include "caches.h"
#include "futex.h"
#include "polling.h"

static struct thread *newborn; // While its parent is in clone.
static struct {
    void *address;
    size_t size;
    struct timespec bytes;
} changed;

// The program's addresses are the emulator's.
static void *pointer(int index) { return (void *)running->call.arguments[index]; }

static void answer(int64_t result) {
    running->call.replaces_result = true;
    running->call.result = result;
}

static void change_for_call(void *address, const void *bytes, size_t size) {
    changed.address = address;
    changed.size = size;
    memcpy(&changed.bytes, address, size);
    memcpy(address, bytes, size);
}

static picoseconds deadline(const struct timespec *limit, bool absolute) {
    if (!limit || limit->tv_sec > NEVER / SECOND / 2) return NEVER;
    return limit->tv_sec * SECOND + limit->tv_nsec * NANOSECOND + (absolute ? 0 : running->now);
}

static void call_futex(void) {
    uint32_t *word = pointer(0), value = running->call.arguments[2], other = ~value;
    int operation = (int)running->call.arguments[1] & FUTEX_CMD_MASK;
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET) {
        answer(futex_wake(word, value));
    } else if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) {
        answer(futex_wait(word, value, deadline(pointer(3), operation == FUTEX_WAIT_BITSET)));
        change_for_call(word, &other, sizeof other);
    } else {
        model_fail("the model has no futex operation %d", operation);
    }
}

static void sleep_for(struct timespec *time, bool absolute) {
    futex_sleep_until(deadline(time, absolute));
    change_for_call(time, &(struct timespec){0}, sizeof *time);
}

static void serve_request(enum request request, long number) {
    switch (request) {
    case REQUEST_TRIAL: counts_begin_trial(number); break;
    case REQUEST_START: counts_start(); break;
    case REQUEST_STOP: counts_stop(number); break;
    case REQUEST_COMPUTE: thread_spend(number * NANOSECOND); break;
    default: return;
    }
    answer(0);
}

static struct thread *create_thread(void) {
    static int64_t threads;
    struct thread *thread = model_allocate(sizeof *thread);
    thread->cpu = machine_take_cpu(-1);
    thread->id = getpid() + threads++;
    return thread;
}

void kernel_start(void) { running = create_thread(); }

static void prepare_thread(void) {
    if (!(running->call.arguments[0] & CLONE_THREAD)) model_fail("the model cannot fork");
    picoseconds first_runs = running->now + machine.start_delay;
    thread_spend(machine.start_call);
    newborn = create_thread();
    newborn->now = newborn->polling.wrote_at = later(first_runs, running->now);
    newborn->exit_word = pointer(3);
}

void kernel_begin_thread(unsigned vcpu) {
    newborn->vcpu = vcpu;
    context_surrender(&newborn->context);
}

static void admit_thread(int64_t result) {
    if (result < 0) model_fail("the emulator could not start a thread: %s", strerror(-result));
    while (!atomic_load(&newborn->context.stack)) sched_yield();
    thread_admit(newborn);
}

// QEMU never hears of it, because it would end the kernel thread that runs all the others.
static void end_thread(void) {
    *running->exit_word = 0;
    futex_wake(running->exit_word, 1);
    machine_leave_cpu(running->cpu);
    thread_wait_until(NEVER);
}

void kernel_enter(int64_t number) {
    const uint64_t *arguments = running->call.arguments;
    // A real process answers the first three without the kernel.
    switch (number) {
    case SYS_getcpu: return;
    case SYS_clock_gettime:
    case SYS_gettimeofday: thread_spend(machine.clock); return;
    case SYS_getppid: serve_request(arguments[0], (long)arguments[1]); return;
    }
    count_system_call();
    caches_fence();
    thread_spend(machine.system_call);
    switch (number) {
    case SYS_futex: call_futex(); break;
    case SYS_nanosleep: sleep_for(pointer(0), false); break;
    case SYS_clock_nanosleep: sleep_for(pointer(2), arguments[1] & TIMER_ABSTIME); break;
    case SYS_sched_yield: polling_pause(); break;
    case SYS_clone: prepare_thread(); break;
    case SYS_exit: end_thread(); break;
    // QEMU would wait for the other threads to stop.
    case SYS_exit_group: counts_report(); _exit((int)arguments[0]);
    }
}

static void give_mask(size_t size, cpu_set_t *mask) {
    size_t needed = CPU_ALLOC_SIZE(machine.cpus);
    answer(size < needed ? -EINVAL : (int64_t)needed);
    if (size < needed) return;
    CPU_ZERO_S(needed, mask);
    for (int cpu = 0; cpu < machine.cpus; cpu++) CPU_SET_S(cpu, needed, mask);
}

static void give_cpu(unsigned *cpu, unsigned *node) {
    if (cpu) *cpu = running->cpu;
    if (node) *node = running->cpu / machine.cpus_per_node;
}

void kernel_leave(int64_t number, int64_t result) {
    if (changed.address) memcpy(changed.address, &changed.bytes, changed.size);
    changed.address = NULL;
    time_t seconds = running->now / SECOND;
    picoseconds rest = running->now % SECOND;
    switch (number) {
    case SYS_clock_gettime:
        *(struct timespec *)pointer(1) = (struct timespec){seconds, rest / NANOSECOND};
        break;
    case SYS_gettimeofday:
        if (pointer(0))
            *(struct timeval *)pointer(0) = (struct timeval){seconds, rest / MICROSECOND};
        break;
    case SYS_getrusage: *(struct rusage *)pointer(1) = (struct rusage){0}; break;
    case SYS_getcpu: give_cpu(pointer(0), pointer(1)); break;
    case SYS_gettid: answer(running->id); break;
    case SYS_sched_getaffinity: give_mask(running->call.arguments[1], pointer(2)); break;
    case SYS_sched_setaffinity: answer(0); break;
    case SYS_clone: admit_thread(result); break;
    }
}
