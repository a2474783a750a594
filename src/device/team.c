// The team's shared variables, and the tables that hold the state of single threads.
#include "team.h"

WEAK const uint32_t __omp_rtl_assume_no_thread_state = 0;
WEAK const uint32_t __omp_rtl_assume_no_nested_parallelism = 0;
WEAK const uint32_t __omp_rtl_assume_teams_oversubscription = 0;
WEAK const uint32_t __omp_rtl_assume_threads_oversubscription = 0;
WEAK const uint32_t __omp_rtl_debug_kind = 0;

// Weak, so that the compiler does not trust the initial value.
#define FOUND_BY_HOST __attribute__((used, visibility("protected")))
WEAK FOUND_BY_HOST struct device_environment heddle_device_environment = {
    .version = DEVICE_ENVIRONMENT_VERSION,
    .assumes_enough_teams = &__omp_rtl_assume_teams_oversubscription,
};

SHARED bool is_spmd, is_converted;
SHARED uint32_t reduction_record_size;
struct launch_environment *SHARED launch_environment;
SHARED uint16_t region_threads;
struct thread_state *SHARED thread_states;
struct seat *SHARED seats;
// Where threads agree on each table: zero, then BEING_MADE, then its address.
enum { BEING_MADE = 1 };
static SHARED uintptr_t made_thread_states, made_seats;

#define DEFINE_TEAM_CONTROL(type, name) SHARED type team_##name;
CONTROLS(DEFINE_TEAM_CONTROL)

#define READ_TEAM_CONTROL(type, name) .name = team_##name,
INLINED struct controls team_controls(void) {
    return (struct controls){CONTROLS(READ_TEAM_CONTROL)};
}

#define WRITE_TEAM_CONTROL(type, name) team_##name = controls.name;
INLINED void set_team_controls(struct controls controls){CONTROLS(WRITE_TEAM_CONTROL)}

INLINED
    void team_start(const struct kernel_environment *kernel, struct launch_environment *launch) {
    is_spmd = kernel->mode & KERNEL_SPMD;
    is_converted = kernel->mode == KERNEL_CONVERTED;
    reduction_record_size = kernel->reduction_record_size;
    launch_environment = launch;
    region_threads = NO_REGION;
    set_team_controls((struct controls){0});
    thread_states = NULL;
    seats = NULL;
    made_thread_states = made_seats = 0;
    barrier_start();
    loops_start();
}

// Returns a cleared table with an entry for each thread. The first thread to ask makes it, and the
// others wait.
static ALWAYS_INLINE void *make_table(IN_SHARED uintptr_t *made, size_t entry_size) {
    uintptr_t table = 0;
    if (cas_relaxed(made, &table, BEING_MADE)) {
        uint64_t *fresh = malloc(block_size() * entry_size);
        if (!fresh) fail_plainly("the device's heap has no room for a team's table of threads");
#pragma nounroll
        for (uint32_t i = 0; i < block_size() * entry_size / sizeof *fresh; i++) fresh[i] = 0;
        // Release: whoever sees the address sees cleared entries.
        fence_block();
        store_relaxed(made, (uintptr_t)fresh);
    }
    while ((table = load_relaxed(made)) == BEING_MADE) relax();
    // Acquire, and release again: the caller passes the address on.
    fence_block();
    return (void *)table;
}

static NOINLINE void *make_seats(void) { return make_table(&made_seats, sizeof *seats); }

// A nested region is the most common cause of a call to malloc, which takes fewest registers when
// the kernel makes it directly.
static ALWAYS_INLINE void need_thread_states(void) {
    if (unlikely(!thread_states))
        thread_states = make_table(&made_thread_states, sizeof *thread_states);
}

INLINED void need_seats(void) {
    if (unlikely(!seats)) seats = make_seats();
}

NOINLINE struct thread_state *state_in_table(void) {
    // Acquire: pairs with the fence in make_table.
    fence_block();
    struct thread_state *state = &thread_states[thread_in_block()];
    return state->in_use ? state : NULL;
}

INLINED uint32_t nested_levels_in_table(void) {
    // Acquire: pairs with the fence in make_table.
    fence_block();
    return thread_states[thread_in_block()].nested_levels;
}

NOINLINE struct seat *own_seat(void) {
    // Acquire: pairs with the fence in make_table.
    fence_block();
    return &seats[thread_in_block()];
}

static ALWAYS_INLINE struct thread_state *claim_state(void) {
    // Acquire: pairs with the fence in make_table.
    fence_block();
    struct thread_state *state = &thread_states[thread_in_block()];
    if (!state->in_use) *state = (struct thread_state){.controls = team_controls(), .in_use = true};
    return state;
}

// The controls wait on the caller's stack, so a thread's one record serves any depth.
static NOINLINE void push_controls(struct controls *outer) {
    struct thread_state *state = claim_state();
    *outer = state->controls;
    state->nested_levels++;
}

INLINED void enter_nested_region(struct controls *outer) {
    need_thread_states();
    push_controls(outer);
}

NOINLINE void leave_nested_region(const struct controls *outer) {
    struct thread_state *state = &thread_states[thread_in_block()];
    state->controls = *outer;
    state->nested_levels--;
}

INLINED struct thread_state *state_to_change(void) {
    if (region_threads == NO_REGION) return NULL;
    if (!__omp_rtl_assume_no_thread_state) {
        need_thread_states();
        return claim_state();
    }
    if (__omp_rtl_debug_kind)
        fail("a thread changed a control variable inside a parallel region, but the program was "
             "built with -fopenmp-assume-no-thread-state");
    return NULL;
}

// Each thread of the outermost region calls this before the region's closing barrier.
INLINED void leave_region(void) {
    struct thread_state *state = own_state();
    if (state) state->in_use = false;
    struct seat *seat = existing_seat();
    if (seat) {
        await_events();
        seat->loop = (struct shared_loop){0};
    }
}

INLINED bool team_has_tables(void) { return seats || has_thread_states(); }

INLINED void free_tables(void) {
    if (seats) free(seats);
    if (has_thread_states()) free(thread_states);
}
