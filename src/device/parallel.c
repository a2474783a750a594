// Parallel regions: on all threads of an SPMD kernel, on a generic kernel's workers, or nested.
#include "parallel.h"

enum { SHARED_ARGUMENTS = 16 };

SHARED region_wrapper published_work;
// The arguments for a wrapper. They are in `argument_space` if they fit, and on the heap if not.
static void **SHARED published_arguments;
static void *SHARED argument_space[SHARED_ARGUMENTS];

void __kmpc_get_shared_variables(void ***arguments) { *arguments = published_arguments; }

// The caller's list is on its stack, which other threads cannot read.
static ALWAYS_INLINE void publish_arguments(void **arguments, size_t count) {
    if (count > SHARED_ARGUMENTS) {
        size_t size = count * sizeof *arguments;
        published_arguments = __builtin_memcpy(malloc_or_fail(size), arguments, size);
        return;
    }
    published_arguments = (void **)argument_space;
    // With constant indices, a kernel keeps only as much of the space as it uses.
#pragma unroll
    for (size_t i = 0; i < SHARED_ARGUMENTS; i++)
        if (i < count) argument_space[i] = arguments[i];
}

static ALWAYS_INLINE void withdraw_arguments(size_t count) {
    if (count > SHARED_ARGUMENTS) free(published_arguments);
}

// The value of `region_threads` for a new outermost region. `requested` is -1 without a clause.
static ALWAYS_INLINE uint16_t threads_for_region(bool active, int32_t requested) {
    if (!active || team_no_active_levels) return 1;
    if (requested <= 0) requested = team_threads;
    if (requested == 0 || (uint32_t)requested >= team_capacity()) return ALL_THREADS;
    return (uint16_t)requested;
}

static ALWAYS_INLINE void close_region(void) {
    region_threads = NO_REGION;
    if (seats) loops_start();
}

static ALWAYS_INLINE void run_nested(region_body body, void **arguments, size_t count) {
    struct controls outer;
    enter_nested_region(&outer);
    invoke(body, 0, arguments, count);
    leave_nested_region(&outer);
}

// Every thread writes the same values to the team's state, and then reads what it wrote itself. So
// no barrier has to follow a write, and the compiler can forward it to the loads.
static ALWAYS_INLINE void run_spmd(uint16_t threads, region_body body, region_wrapper wrapper,
                                   void **arguments, size_t count) {
    bool through_wrapper = count > MAX_DIRECT_ARGUMENTS && wrapper;
    if (through_wrapper && thread_in_block() == 0) publish_arguments(arguments, count);
    // Every thread has finished the sequential code before the region, which touches
    // `region_threads` and may read what the region writes.
    sync_block_aligned();
    region_threads = threads;
    if (threads == ALL_THREADS || thread_in_block() < threads) {
        if (through_wrapper)
            wrapper(0, thread_in_block());
        else
            invoke(body, (int32_t)thread_in_block(), arguments, count);
        leave_region();
    }
    // The region's closing barrier.
    sync_block_aligned();
    close_region();
    if (through_wrapper && thread_in_block() == 0) withdraw_arguments(count);
}

static ALWAYS_INLINE void fork_workers(uint16_t threads, region_wrapper wrapper, void **arguments,
                                       size_t count) {
    // A launch without workers breaks the rule in launch.h; the region must not be skipped
    // silently.
    if (unlikely(block_size() <= WARP_SIZE)) __builtin_trap();
    publish_arguments(arguments, count);
    published_work = wrapper;
    region_threads = threads;
    // Releases the workers, who see the region and all that the sequential code wrote.
    sync_block();
    // Waits for them, and sees what they wrote.
    sync_block();
    close_region();
    withdraw_arguments(count);
}

static ALWAYS_INLINE void check_promises(void) {
    if (region_threads == NO_REGION) return;
    if (__omp_rtl_assume_no_thread_state)
        fail("a thread opened a nested parallel region, but the program was built with "
             "-fopenmp-assume-no-thread-state");
    if (__omp_rtl_assume_no_nested_parallelism)
        fail("a thread opened a nested parallel region, but the program was built with "
             "-fopenmp-assume-no-nested-parallelism");
}

static ALWAYS_INLINE void check_strict(int32_t requested) {
    bool alone = region_threads != NO_REGION || team_no_active_levels;
    uint32_t available = alone ? 1 : team_capacity();
    if (requested > (int32_t)available)
        fail("num_threads(strict: %lld) cannot be met: at most %lld can be had", requested,
             available);
}

INLINED void __kmpc_parallel_60(location, int32_t, int32_t active, int32_t requested, int32_t,
                                region_body body, region_wrapper wrapper, void **arguments,
                                size_t count, int32_t strict) {
    if (__omp_rtl_debug_kind) check_promises();
    if (strict && active) check_strict(requested);
    if (nesting_possible() && region_threads != NO_REGION) {
        run_nested(body, arguments, count);
        return;
    }
    uint16_t threads = threads_for_region(active, requested);
    if (is_spmd)
        run_spmd(threads, body, wrapper, arguments, count);
    else
        fork_workers(threads, wrapper, arguments, count);
}

// Threads are not bound to places, and the size of the league is fixed at the launch.
void __kmpc_push_proc_bind(location, int32_t, int32_t) {}
void __kmpc_push_num_teams(location, int32_t, int32_t, int32_t) {}
