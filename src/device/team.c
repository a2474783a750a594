// The team's shared variables, and the tables that hold the state of single threads.
#include "team.h"

WEAK const uint32_t __omp_rtl_assume_no_thread_state = 0;
WEAK const uint32_t __omp_rtl_assume_no_nested_parallelism = 0;
WEAK const uint32_t __omp_rtl_assume_teams_oversubscription = 0;
WEAK const uint32_t __omp_rtl_assume_threads_oversubscription = 0;
WEAK const uint32_t __omp_rtl_debug_kind = 0;

// Weak, so that the compiler does not trust the initial value.
WEAK __attribute__((
    used, visibility("protected"))) struct device_environment heddle_device_environment = {
    .version = DEVICE_ENVIRONMENT_VERSION};

SHARED bool is_spmd, is_converted, may_nest, has_teams_reduction;
struct launch_environment *SHARED launch_environment;
SHARED uint16_t region_threads;
struct thread_state *SHARED thread_states;
struct seat *SHARED seats;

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
    may_nest = kernel->may_nest;
    has_teams_reduction = kernel->reduction_record_size != 0;
    launch_environment = launch;
    region_threads = NO_REGION;
    set_team_controls((struct controls){0});
    thread_states = NULL;
    seats = NULL;
    barrier_start();
    loops_start();
}

// Makes a cleared table with an entry for each thread, unless another thread is faster. The first
// to swap its table in wins; lanes that arrive together let one of them try.
static NOINLINE void *make_table(void *IN_SHARED *table, size_t entry_size) {
    uint32_t lanes = __nvvm_activemask();
    if (lane_in_warp() == (uint32_t)__builtin_ctz(lanes) && !load_relaxed(table, BLOCK)) {
        size_t words = block_size() * entry_size / sizeof(uint64_t);
        uint64_t *fresh = malloc_or_fail(words * sizeof(uint64_t));
        for (size_t i = 0; i < words; i++) fresh[i] = 0;
        // Release: whoever sees the pointer sees cleared entries.
        fence_acq_rel(BLOCK);
        void *none = NULL;
        if (!cas_relaxed(table, &none, fresh, BLOCK)) free(fresh);
    }
    // The other lanes wait for the one that tried.
    sync_lanes(lanes);
    return load_relaxed(table, BLOCK);
}

static ALWAYS_INLINE void *own_entry(void *IN_SHARED *table, size_t entry_size) {
    char *entries = *table;
    while (unlikely(!entries)) entries = make_table(table, entry_size);
    // Acquire: pairs with the fence in make_table.
    fence_acq_rel(BLOCK);
    return entries + thread_in_block() * entry_size;
}

struct thread_state *claim_state(void) {
    struct thread_state *state = own_entry((void *IN_SHARED *)&thread_states, sizeof *state);
    if (!state->in_use) *state = (struct thread_state){.controls = team_controls(), .in_use = true};
    return state;
}

struct thread_state *state_to_change(void) {
    if (region_threads == NO_REGION) return NULL;
    if (!__omp_rtl_assume_no_thread_state) return claim_state();
    if (__omp_rtl_debug_kind)
        fail("a thread changed a control variable inside a parallel region, but the program was "
             "built with -fopenmp-assume-no-thread-state");
    return NULL;
}

struct seat *own_seat(void) { return own_entry((void *IN_SHARED *)&seats, sizeof(struct seat)); }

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

INLINED bool team_has_tables(void) {
    return seats || (!__omp_rtl_assume_no_thread_state && thread_states);
}

INLINED void free_tables(void) {
    if (seats) free(seats);
    if (!__omp_rtl_assume_no_thread_state && thread_states) free(thread_states);
}
