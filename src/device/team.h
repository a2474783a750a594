// What a team knows about itself, and the state of single threads.
//
// A team is a block. It runs one parallel region at a time, on the block's first threads; a region
// nested in that one has a team of one, the thread that met it.
//
// Each piece of state is a shared variable of its own and starts as a constant. The linker can then
// replace its loads by that constant, and a kernel keeps only the variables that it changes.
#pragma once

#include "gpu.h"

// clang defines these in a program built with the matching -fopenmp-assume-... option, or with
// -fopenmp-target-debug.
extern const uint32_t __omp_rtl_assume_no_thread_state, __omp_rtl_assume_no_nested_parallelism,
    __omp_rtl_assume_teams_oversubscription, __omp_rtl_assume_threads_oversubscription,
    __omp_rtl_debug_kind;

extern struct device_environment heddle_device_environment;

// Where a construct is in the source. The runtime never reads it.
typedef const struct source_location *location;

// The control variables of a data environment, as X(type, name). Zero stands for the initial value.
#define CONTROLS(X)                                                                                \
    X(uintptr_t, allocator)     /* def-allocator-var */                                            \
    X(int32_t, schedule_chunk)  /* run-sched-var... */                                             \
    X(uint8_t, schedule_kind)   /* ...with the monotonic modifier in the top bit */                \
    X(uint32_t, default_device) /* default-device-var, with the top bit flipped */                 \
    X(uint16_t, threads)        /* nthreads-var */                                                 \
    X(bool, dynamic)            /* dyn-var */                                                      \
    X(bool, no_active_levels)   /* max-active-levels-var is 0, not 1 */

#define CONTROL_FIELD(type, name) type name;
struct controls {
    CONTROLS(CONTROL_FIELD)
};

// A thread's own record. Only that thread touches it.
struct thread_state {
    struct controls controls;
    uint32_t nested_levels; // The regions that the thread has entered below the team's.
    bool in_use;
};

// A thread's place in worksharing loops and tasks. Only that thread touches it.
struct seat {
    struct task *task;    // The innermost explicit task that the thread is running, or NULL.
    uint32_t open_events; // Detached children of the implicit task. Any thread lowers it.
    // The present loop of a team of one. It is handed out whole, so loops may nest freely.
    bool solo_pending;
    uint64_t solo_first, solo_last;
    // The present loop of a larger team: see loop_dynamic.c.
    struct shared_loop {
        uint64_t first, count, chunk;
        uint64_t next_static; // Where the thread's next chunk starts, under a static schedule.
        uint64_t current;     // The iteration that is running, in an ordered loop.
        uint64_t claim_base, turn_base;
        uint8_t kind;
        bool ordered;
    } loop;
};

// Values of `region_threads` other than a count.
enum { NO_REGION = 0, ALL_THREADS = UINT16_MAX };

#define UNIFORM(name) __asm__(UNIFORM_STATE_PREFIX #name)

// These are written by a generic kernel's main thread, and alike by all threads of an SPMD kernel.
// Once, before the first barrier:
extern IN_SHARED bool is_spmd, is_converted;
extern IN_SHARED uint32_t reduction_record_size; // Zero without a reduction across teams.
extern struct launch_environment *IN_SHARED launch_environment UNIFORM(launch_environment);
// Between regions:
extern IN_SHARED uint16_t region_threads UNIFORM(region_threads);
#define DECLARE_TEAM_CONTROL(type, name) extern IN_SHARED type team_##name;
CONTROLS(DECLARE_TEAM_CONTROL)
// One entry for each thread of the block, made by the first thread that needs its entry.
extern struct thread_state *IN_SHARED thread_states;
extern struct seat *IN_SHARED seats;

// In generic mode, the first lane of the block's last warp, however full that warp is.
static ALWAYS_INLINE uint32_t main_thread(void) { return (block_size() - 1) & -WARP_SIZE; }

// The most threads that a region can have.
static ALWAYS_INLINE uint32_t team_capacity(void) {
    return is_spmd ? block_size() : block_size() - WARP_SIZE;
}

// The size of the outermost region's team, inside that region.
static ALWAYS_INLINE uint32_t region_size(void) {
    return region_threads == ALL_THREADS ? team_capacity() : region_threads;
}

// The tests fold away in a kernel that never makes the table.
//
// A plain load of a table's pointer is enough: a thread only asks for its own entry, and has seen
// the pointer if it ever used that entry.
struct thread_state *state_in_table(void);
struct seat *own_seat(void);
uint32_t nested_levels_in_table(void);

static ALWAYS_INLINE bool has_thread_states(void) {
    return !__omp_rtl_assume_no_thread_state && unlikely(thread_states);
}

static ALWAYS_INLINE struct thread_state *own_state(void) {
    return has_thread_states() ? state_in_table() : NULL;
}

static ALWAYS_INLINE struct seat *existing_seat(void) {
    return unlikely(seats) ? own_seat() : NULL;
}

#define CONTROL(name)                                                                              \
    ({                                                                                             \
        const struct thread_state *state_ = own_state();                                           \
        state_ ? state_->controls.name : team_##name;                                              \
    })

// Inside a parallel region this gives the thread a record of its own.
#define SET_CONTROL(name, value)                                                                   \
    do {                                                                                           \
        struct thread_state *state_ = state_to_change();                                           \
        if (state_) state_->controls.name = (value);                                               \
        if (!state_) team_##name = (value);                                                        \
    } while (0)

static ALWAYS_INLINE uint32_t nested_levels(void) {
    return has_thread_states() ? nested_levels_in_table() : 0;
}

// Outside a region of an SPMD kernel every thread plays the initial thread, alone in its team.
static ALWAYS_INLINE bool in_outermost_region(void) {
    return region_threads != NO_REGION && nested_levels() == 0;
}

static ALWAYS_INLINE uint32_t thread_number(void) {
    return in_outermost_region() ? thread_in_block() : 0;
}

static ALWAYS_INLINE uint32_t team_size(void) { return in_outermost_region() ? region_size() : 1; }

// team.c
void team_start(const struct kernel_environment *kernel, struct launch_environment *launch);
struct controls team_controls(void);
void set_team_controls(struct controls controls);
void enter_nested_region(struct controls *outer);
void leave_nested_region(const struct controls *outer);
struct thread_state *state_to_change(void); // NULL if the team's record is the one to change.
void need_seats(void);                      // Before a thread's first own_seat.
void leave_region(void);
bool team_has_tables(void);
void free_tables(void);

// parallel.c
void dismiss_workers(void);

// barrier.c
void barrier_start(void);
void team_barrier(void);

// loop_dynamic.c
void loops_start(void);

// sharing.c
void sharing_start_warp(void);
void *take_shared(size_t size);                   // NULL if the caller's slot has no room.
bool give_back_shared(void *memory, size_t size); // False if `memory` is not from a slot.
void *__kmpc_alloc_shared(size_t size);
void __kmpc_free_shared(void *memory, size_t size);

// task.c
void await_events(void);
uint32_t task_depth(void); // The explicit tasks that the calling thread is inside.
