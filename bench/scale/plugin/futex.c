#include "futex.h"

#include <errno.h>

#include "caches.h"
#include "threads.h"

static struct thread *sleepers; // Oldest first, which is the order in which Linux wakes them.

// The kernel locks a queue for each word. That is a cache line, here at an address that no program
// has.
static void lock_queue(const uint32_t *word) {
    static struct site kernel;
    caches_access((uintptr_t)word << 4 | UINT64_C(1) << 63, ATOMIC, &kernel);
}

void futex_sleep_until(picoseconds deadline) {
    machine_leave_cpu(running->cpu);
    thread_wait_until(deadline == NEVER ? NEVER
                                        : later(deadline, running->now) + machine.wake_delay);
    running->cpu = machine_take_cpu(running->cpu);
    running->polling.wrote_at = running->now;
}

// Returns the link to `thread`, or with null the end of the list.
static struct thread **link_to(const struct thread *thread) {
    struct thread **link = &sleepers;
    while (*link != thread) link = &(*link)->call.next;
    return link;
}

static void remove_sleeper(struct thread *thread) {
    *link_to(thread) = thread->call.next;
    thread->call.futex = NULL;
}

int futex_wait(uint32_t *word, uint32_t value, picoseconds deadline) {
    lock_queue(word);
    if (*word != value) return -EAGAIN;
    running->call.futex = word;
    running->call.next = NULL;
    *link_to(NULL) = running;
    futex_sleep_until(deadline);
    if (!running->call.futex) return 0;
    remove_sleeper(running);
    return -ETIMEDOUT;
}

// The caller pays for each thread in turn.
int futex_wake(uint32_t *word, uint32_t most) {
    lock_queue(word);
    picoseconds spent = 0;
    uint32_t woken = 0;
    for (struct thread *each = sleepers; each && woken < most; each = each->call.next) {
        if (each->call.futex != word) continue;
        remove_sleeper(each);
        thread_hasten(each, running->now + spent + machine.wake_delay);
        spent += machine.wake_call;
        woken++;
    }
    thread_spend(spent);
    return (int)woken;
}
