// The program's threads, each with a virtual clock. Only one runs at a time, and it gives way when
// its clock has passed another's. So races end as the modelled costs decide, and a run repeats.
#pragma once

#include <stdbool.h>

#include "context.h"
#include "machine.h"

enum { PENDING_STORES = 8 };

// Stores that miss do not hold a thread up, until too many are under way (caches.c).
struct stores {
    picoseconds done[PENDING_STORES]; // A ring. Stores become visible in order.
    unsigned newest;
};

// What a thread has done lately, by which polling.c tells that it is only waiting.
struct polling {
    uint64_t lines, previous_lines; // Sums of the lines read since the last pause, and before it.
    picoseconds wrote_at;           // When it last took a line to write, or made an atomic change.
    picoseconds disturbed_at;       // When it last missed or lost a line.
};

// The system call that a thread is in (kernel.c).
struct call {
    uint64_t arguments[6];
    uint32_t *futex;      // The word that it sleeps on, or null.
    struct thread *next;  // Among the sleepers.
    bool replaces_result; // With `result`, before the thread's next instruction.
    int64_t result;
};

struct thread {
    struct context context;
    picoseconds now;
    picoseconds keeps_turn_until; // Even past the horizon, while it holds a line (caches.c).
    unsigned vcpu;                // QEMU's number for it.
    unsigned slot;                // Its place in the queue, while it is not running.
    int cpu;
    bool read_counter; // Its last instruction was `rdtsc`.
    struct stores stores;
    struct polling polling;
    struct call call;
    int64_t id;          // What gettid returns.
    uint32_t *exit_word; // The word that its end clears, for pthread_join.
};

extern struct thread *running;
extern picoseconds horizon; // The running thread may go on until this time.

// Lets the others run, and returns with the running thread's clock at `time`, or at what
// thread_hasten has made of that.
void thread_wait_until(picoseconds time);

// Ends another thread's wait at `time`, if that is sooner.
void thread_hasten(struct thread *thread, picoseconds time);

// Queues a thread, to run from its `now`.
void thread_admit(struct thread *thread);

static inline void thread_spend(picoseconds time) {
    running->now += time;
    if (running->now > horizon && running->now > running->keeps_turn_until)
        thread_wait_until(running->now);
}
