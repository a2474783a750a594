#include "threads.h"

enum {
    // How far a thread may run ahead of the others. It saves switches, and is less than a transfer.
    LEAD = 8 * NANOSECOND,
    MAX_THREADS = 1 << 16, // Those that have ended stay in the queue.
};

struct thread *running;
picoseconds horizon = NEVER;

// A binary heap of all threads but the running one. The first to run is in slot 1.
static struct entry {
    picoseconds time;
    struct thread *thread;
} queue[MAX_THREADS + 1];
static unsigned queued;

static void put(unsigned slot, struct entry entry) {
    queue[slot] = entry;
    entry.thread->slot = slot;
}

static void set_horizon(void) { horizon = earlier(queue[1].time, NEVER - LEAD) + LEAD; }

static void rise(unsigned slot, struct entry entry) {
    for (; slot > 1 && queue[slot / 2].time > entry.time; slot /= 2) put(slot, queue[slot / 2]);
    put(slot, entry);
    set_horizon();
}

static void replace_first(struct entry entry) {
    unsigned slot = 1;
    for (unsigned child; (child = 2 * slot) <= queued; slot = child) {
        child += child < queued && queue[child + 1].time < queue[child].time;
        if (queue[child].time > entry.time) break;
        put(slot, queue[child]);
    }
    put(slot, entry);
    set_horizon();
}

void thread_admit(struct thread *thread) {
    if (queued == MAX_THREADS) model_fail("the program started over %d threads", MAX_THREADS);
    rise(++queued, (struct entry){thread->now, thread});
}

void thread_hasten(struct thread *thread, picoseconds time) {
    time = later(time, thread->now);
    if (time < queue[thread->slot].time) rise(thread->slot, (struct entry){time, thread});
}

void thread_wait_until(picoseconds time) {
    struct thread *self = running;
    if (!queued || time <= queue[1].time) {
        if (time == NEVER) model_fail("deadlock: every thread sleeps, and none has a time limit");
        self->now = time;
        return;
    }
    running = queue[1].thread;
    running->now = queue[1].time;
    replace_first((struct entry){time, self});
    context_switch(&self->context, &running->context);
}
