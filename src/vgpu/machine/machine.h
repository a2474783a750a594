// The state of a running kernel. One host thread runs all of it, a device thread at a time, so
// nothing here is shared.
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include "vgpu/hardware.h"
#include "vgpu/machine/launch.h"

struct frame {
    const struct function *function;
    const struct instruction *call; // In the caller; NULL for the kernel.
    uint32_t first_register;
    uint32_t stack_before; // The top of the stack when it was entered.
    uint32_t used_before;  // And the stack that it then took on hardware.
};

enum thread_state {
    THREAD_READY,
    THREAD_RUNNING,
    THREAD_CONVERGING, // Ready, but only to see if its warp has caught up at an activemask.
    THREAD_POLLING,    // Spins on a value that has not changed.
    THREAD_PAUSED,     // Held where it does the most harm if another thread gets in between.
    THREAD_AT_BARRIER,
    THREAD_AT_WARP_SYNC,
    THREAD_EXITED,
};

// Gives `thread` its result once the `members` among the warp's `lanes` have all arrived.
typedef void warp_result(struct thread *thread, const struct thread *lanes, uint32_t members);

// What a blocked thread brought to the instruction at which it waits.
struct waiting {
    const struct instruction *in;
    uint64_t value;
    uint32_t mask; // At a warp sync.
    warp_result *finish;
    uint32_t barrier, count; // At a barrier; a count of 0 means the whole team.
};

// The latest read of a value that another thread is expected to change.
struct poll {
    const struct instruction *in;
    uint64_t address, value;
    unsigned size, age;
};

enum scope { SCOPE_WARP, SCOPE_TEAM, SCOPE_DEVICE, SCOPE_COUNT };

enum { KEPT_RELEASES = 4 };

// The times of the latest releases, the newest first.
struct releases {
    uint64_t times[KEPT_RELEASES];
};

// How far a thread has ordered its accesses with others', by the clock of ordering.h.
struct view {
    uint64_t started, acquired[SCOPE_COUNT];
    struct releases releases;
    struct warp *warp;
    struct team *team;
};

// A store to one word, or to a part of one. A zeroed one stands for none.
struct recent_store {
    uint64_t address, time;
    uint64_t missed_at; // The turn in which a thread first did not see it, or 0.
    const struct view *writer;
    uint32_t old, new;
    uint8_t size;
    bool is_atomic;
};

enum { RECENT_STORES = 2048 };

struct thread {
    uint64_t *registers;            // Of the innermost frame.
    const struct instruction *next; // Where its next turn starts.
    unsigned char *stack;
    uint32_t stack_top;
    uint32_t accesses_left;        // Its turn ends after this many accesses that others can see.
    uint64_t windows[SPACE_COUNT]; // The generic address at which each space starts.
    uint64_t last_read;            // The latest address that it has read and that others can see.
    struct team *team;
    struct launch *launch;
    struct view *view;   // Its own, or in lockstep that of lane 0.
    uint32_t stack_used; // On hardware, by estimate.
    uint32_t number;
    enum thread_state state;
    bool carry;
    unsigned turns_waited; // For its warp to converge.
    struct poll poll;
    struct waiting wait;
    struct view own_view;
    int64_t heap_held, most_heap_held; // What it has taken with malloc, less what it has freed.
    size_t stack_capacity;
    VECTOR(uint64_t) register_file;
    VECTOR(struct frame) frames;
};

struct warp {
    struct releases releases;       // Of its lanes to the team.
    uint64_t acquired[SCOPE_COUNT]; // What its lanes have passed on to each other.
    bool is_ready;                  // In lockstep, one of its lanes stands for it in `ready`.
    // Each of these is a set of lanes.
    uint32_t running; // In lockstep, at the current instruction.
    uint32_t live, syncing;
    uint32_t arriving[BARRIERS]; // At a barrier, waiting for the rest of the warp.
    uint32_t held[BARRIERS];     // Counted by a barrier, waiting for other warps.
};

struct barrier {
    uint32_t arrived, expected; // Threads, counted in whole warps.
    uint32_t voters, votes;     // For bar.red.
};

struct team {
    uint64_t number;
    struct releases releases; // These two are as for a warp, but to and from the device.
    uint64_t acquired;
    uint32_t live_warps, blocked_threads;
    unsigned char *shared; // With the dynamic part at launch->dynamic_shared_at.
    struct thread *threads;
    struct warp warps[MAX_TEAM_THREADS / WARP_SIZE];
    struct barrier barriers[BARRIERS];
};

// The allocation that an instruction touched last.
struct cached_range {
    uint64_t address, size;
    unsigned char *bytes;
    struct allocation *allocation;
};

// What one call of printf has printed, and the room that it takes in the device's buffer.
struct printout {
    char *text;
    size_t length, room;
};

// The buffer is a ring, in which a new printout overwrites the oldest.
struct printed {
    VECTOR(struct printout) kept; // From number `oldest` on.
    size_t oldest, room;
    uint64_t lost;
};

typedef VECTOR(struct thread *) thread_list;

struct launch {
    struct launch_request request;
    uint64_t team_count, teams_started, teams_finished;
    uint32_t team_size;
    uint32_t most_teams;         // That the multiprocessors hold at once.
    VECTOR(struct team *) teams; // Resident; one without live warps is finished.
    thread_list ready, polling, paused;
    uint64_t pause_end; // The step at which the paused threads go on.
    uint8_t pauses[ACCESS_SITES];
    uint64_t random, steps, turn;
    bool in_lockstep;
    bool may_exhaust_heap;                    // Then as many teams are admitted as hardware holds.
    uint64_t progress;                        // Counts what could end another thread's wait.
    uint64_t start_time, slept;               // Nanoseconds.
    uint32_t dynamic_shared_at, shared_bytes; // In a team's `shared`, which has gaps.
    unsigned char *shared_in_use; // For each byte of a team's shared memory, if it may be touched.
    uint64_t memory_generation;
    struct cached_range cache[2][ACCESS_SITES]; // For reads, and for writes.
    VECTOR(char) text;                          // Strings that a builtin has read from the device.
    struct printed printed;
    uint64_t memory_time;
    struct recent_store recent_stores[RECENT_STORES];
    struct launch_result result;
    size_t report_size;
    jmp_buf failure;
};

static inline uint64_t source(const struct thread *thread, const struct instruction *in,
                              unsigned operand) {
    return thread->registers[in->slot[operand]] + in->constant[operand];
}

static inline uint64_t *destination(struct thread *thread, const struct instruction *in,
                                    unsigned operand) {
    return &thread->registers[in->slot[operand]];
}

// Writes the first operand and goes on.
static inline const struct instruction *result(struct thread *thread, const struct instruction *in,
                                               uint64_t value) {
    *destination(thread, in, 0) = value;
    return in + 1;
}

static inline const struct instruction *end_turn(struct thread *thread,
                                                 const struct instruction *next) {
    thread->next = next;
    return NULL;
}

static inline unsigned lane_of(const struct thread *thread) { return thread->number % WARP_SIZE; }
static inline struct thread *lanes_of(struct thread *thread) { return thread - lane_of(thread); }

static inline struct warp *warp_of(const struct thread *thread) {
    return &thread->team->warps[thread->number / WARP_SIZE];
}

#define EACH_LANE(lane, set)                                                                       \
    for (uint32_t rest_ = (set), (lane) = 0; rest_ && ((lane) = __builtin_ctz(rest_), true);       \
         rest_ &= rest_ - 1)

// The position along `axis` of item `number` in a grid or a team of that shape.
static inline uint32_t coordinate(uint64_t number, const uint32_t shape[3], unsigned axis) {
    for (unsigned before = 0; before < axis; before++) number /= shape[before];
    return number % shape[axis];
}

// The last step of SplitMix64.
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

// schedule.c

// Runs the teams that launch_admit_team() starts until all have finished.
void schedule(struct launch *launch);
void make_ready(struct thread *thread);

// Called before a store to the address that the thread has just read, after one that may signal
// another thread, and after a fence. Returns true if its turn is to end, so that a racing thread
// gets in between.
bool pause_at(struct thread *thread, const struct instruction *in);

// Notes that the thread has taken heap memory or, if `bytes` is negative, given it back. Pauses
// the thread if the heap would not last were every resident thread to hold as much.
void note_heap_use(struct thread *thread, int64_t bytes);

// Notes a read of `value`, and ends the thread's turn if it is evidently spinning.
const struct instruction *note_poll(struct thread *thread, const struct instruction *in,
                                    uint64_t address, unsigned size, uint64_t value);

// lockstep.c

// Runs the warp of `lane` for about so many instructions. Returns a lane that is ready or, failing
// that, one that polls; NULL if all are blocked.
struct thread *run_in_lockstep(struct thread *lane, unsigned instructions);

// output.c

// Takes over the printout's text.
void keep_printout(struct launch *launch, struct printout printout);
void flush_printouts(struct launch *launch);

// launch.c

// Starts the next team, if there is one, in the place of `finished` or else in a new place.
bool launch_admit_team(struct launch *launch, struct team *finished);

// The device's time in nanoseconds. It follows the steps, so that a seed repeats a run exactly.
uint64_t launch_time(const struct launch *launch);

// stack.c

// Pushes a frame, poisoned, and makes its registers the thread's.
void push_frame(struct thread *thread, const struct function *function,
                const struct instruction *call);
void pop_frame(struct thread *thread);

// Counts `size` more bytes against the limit that hardware sets to the stack.
void use_stack(struct thread *thread, const struct instruction *in, uint64_t size);

// Returns the local address of `size` more bytes of stack, poisoned.
uint32_t grow_stack(struct thread *thread, const struct instruction *in, uint64_t size,
                    uint64_t alignment);

// sync.c

// These block the thread, as thread->wait describes, until the others have arrived.
const struct instruction *wait_at_barrier(struct thread *thread);
const struct instruction *wait_for_warp(struct thread *thread);
const struct instruction *exit_thread(struct thread *thread);

// report.c

// These end the launch with a report.
_Noreturn void fault(struct thread *thread, const struct instruction *in, enum fault kind,
                     const char *format, ...) __attribute__((cold, format(printf, 4, 5)));
_Noreturn void fault_in_launch(struct launch *launch, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));
