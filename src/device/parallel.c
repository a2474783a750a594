// Parallel regions: on all threads of an SPMD kernel, on a generic kernel's workers, or nested.
//
// In generic mode the main thread and the workers take turns, and meet at the block's barrier twice
// for each region: once the main thread has published the work, and once it is done.
#include "team.h"

// The linker makes these: one for each region, and a dispatcher for each generic kernel, which
// calls the body that a token stands for.
typedef void (*region_body)(uint32_t thread, void **arguments);
typedef void (*dispatcher)(uint32_t token, uint32_t thread, void **arguments);

enum { SHARED_ARGUMENTS = 16, NO_MORE_WORK = 0 };

// Written by the main thread while the workers wait. The arguments are in `argument_space` if they
// fit, and on the heap if not.
static SHARED uint32_t published_token;
static void **SHARED published_arguments;
static void *SHARED argument_space[SHARED_ARGUMENTS];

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

static ALWAYS_INLINE void run_nested(region_body body, void **arguments) {
    struct controls outer;
    enter_nested_region(&outer);
    body(0, arguments);
    leave_nested_region(&outer);
}

// Every thread writes the same values to the team's state, and then reads what it wrote itself. So
// no barrier has to follow a write, and the linker can forward it to the loads.
static ALWAYS_INLINE void run_spmd(uint16_t threads, region_body body, void **arguments) {
    // Every thread has finished the sequential code before the region, which touches
    // `region_threads` and may read what the region writes.
    sync_block_aligned();
    region_threads = threads;
    if (threads == ALL_THREADS || thread_in_block() < threads) {
        body(thread_in_block(), arguments);
        leave_region();
    }
    // The region's closing barrier.
    sync_block_aligned();
    close_region();
}

static ALWAYS_INLINE void fork_workers(uint16_t threads, uint32_t token, void **arguments,
                                       size_t count) {
    // A launch without workers breaks the rule in launch.h; the region must not be skipped
    // silently.
    if (unlikely(block_size() <= WARP_SIZE)) __builtin_trap();
    publish_arguments(arguments, count);
    published_token = token;
    region_threads = threads;
    // Releases the workers, who see the region and all that the sequential code wrote.
    sync_block();
    // Waits for them, and sees what they wrote.
    sync_block();
    close_region();
    if (count > SHARED_ARGUMENTS) free(published_arguments);
}

INLINED void heddle_run_worker(dispatcher dispatch) {
    // The threads between the last worker and the main thread, and those after it, exit here.
    if (thread_in_block() + WARP_SIZE >= block_size()) return;
    for (;;) {
        // Waits for the main thread to publish a region, and sees what it wrote.
        sync_block();
        uint32_t token = published_token;
        if (token == NO_MORE_WORK) return;
        if (thread_in_block() < region_size()) {
            dispatch(token, fresh_thread_in_block(), published_arguments);
            leave_region();
        }
        // The region's closing barrier, which also releases the main thread.
        sync_block();
    }
}

INLINED void dismiss_workers(void) {
    published_token = NO_MORE_WORK;
    // The workers see that there is no more work, and exit.
    sync_block();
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

// The linker puts this in the place of __kmpc_parallel_60. `cases` are MAY_BE_ bits. Without any,
// the caller is a variable's constructor, which runs on one thread and has no team.
INLINED void heddle_parallel(int32_t active, int32_t requested, int32_t strict, region_body body,
                             uint32_t token, void **arguments, size_t count, uint32_t cases) {
    if (cases == 0) fail_plainly("the constructor of a variable opened a parallel region");
    if (__omp_rtl_debug_kind) check_promises();
    if (strict && active) check_strict(requested);
    bool may_nest = cases & MAY_BE_NESTED && !__omp_rtl_assume_no_nested_parallelism &&
                    !__omp_rtl_assume_no_thread_state;
    if (cases == MAY_BE_NESTED && !may_nest)
        body(0, arguments);
    else if (cases == MAY_BE_NESTED || (may_nest && region_threads != NO_REGION))
        run_nested(body, arguments);
    else if (cases & MAY_BE_SPMD && (!(cases & MAY_BE_GENERIC) || is_spmd))
        run_spmd(threads_for_region(active, requested), body, arguments);
    else
        fork_workers(threads_for_region(active, requested), token, arguments, count);
}

// Threads are not bound to places, and the size of the league is fixed at the launch.
void __kmpc_push_proc_bind(location, int32_t, int32_t) {}
void __kmpc_push_num_teams(location, int32_t, int32_t, int32_t) {}
