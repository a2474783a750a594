// The start and end of a kernel, and the loop in which a generic kernel's workers wait.
//
// In generic mode the main thread and the workers take turns, and meet at the block's barrier twice
// for each region: once the main thread has published the work, and once it is done. OpenMPOpt
// usually replaces run_worker by a loop of its own that makes the same calls.
#include "parallel.h"

enum { RUN_USER_CODE = -1 };

// Whether the calling worker has a part in the published region. NULL work ends the worker.
NOINLINE bool __kmpc_kernel_parallel(region_wrapper *work) {
    *work = published_work;
    return *work && thread_in_block() < region_size();
}

NOINLINE void __kmpc_kernel_end_parallel(void) { leave_region(); }

// The workers' half of the meetings in fork_workers and __kmpc_target_deinit. The main thread comes
// from other code, so the barrier is not aligned.
void __kmpc_barrier_simple_generic(location, int32_t) { sync_block(); }

// OpenMPOpt puts this after each sequential side effect of a converted kernel, which thread 0
// alone performs, so that the others see its result.
INLINED void __kmpc_barrier_simple_spmd(location, int32_t) { sync_block_aligned(); }

static ALWAYS_INLINE void run_worker(void) {
    for (;;) {
        // Waits for the main thread to publish a region, and sees what it wrote.
        sync_block();
        region_wrapper work;
        bool takes_part = __kmpc_kernel_parallel(&work);
        if (!work) return;
        if (takes_part) {
            work(0, thread_in_block());
            __kmpc_kernel_end_parallel();
        }
        // The region's closing barrier, which also releases the main thread.
        sync_block();
    }
}

int32_t __kmpc_target_init(const struct kernel_environment *kernel,
                           struct launch_environment *launch) {
    sharing_start_warp();
    if (kernel->mode & KERNEL_SPMD) {
        // All threads write the same values: a store that dominates a load is what folds it.
        team_start(kernel, launch);
        // No thread changes the team's state, or uses its warp's slot, before all have set them up.
        sync_block_aligned();
        return RUN_USER_CODE;
    }
    if (thread_in_block() == main_thread()) {
        // The workers read none of this before their first barrier.
        team_start(kernel, launch);
        return RUN_USER_CODE;
    }
    // The threads between the last worker and the main thread, and those after it, exit here.
    if (kernel->uses_state_machine && thread_in_block() + WARP_SIZE < block_size()) run_worker();
    return (int32_t)thread_in_block();
}

void __kmpc_target_deinit(void) {
    if (!is_spmd) {
        await_events();
        published_work = NULL;
        // The workers see that there is no more work, and exit.
        sync_block();
        free_tables();
    } else if (team_has_tables()) {
        // Tables are made inside regions, so all threads agree on the test. Some may still be
        // looking up their entries.
        sync_block();
        if (thread_in_block() == 0) free_tables();
    }
}

int32_t __kmpc_global_thread_num(location) { return (int32_t)thread_number(); }

int32_t __kmpc_get_hardware_thread_id_in_block(void) {
    // In a converted kernel's sequential code, only OpenMPOpt's guards ask: thread 0 is about to
    // perform a side effect. OpenMPOpt has no barrier there, but the other threads may not yet have
    // read what it overwrites, and would then take another path than thread 0.
    if (is_converted && region_threads == NO_REGION) sync_block_aligned();
    if (is_spmd) return (int32_t)thread_in_block();
    // clang's reductions derive several addresses from this. It is read anew each time, or they
    // would all be hoisted out of the workers' loop and occupy registers through every region.
    int32_t thread;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
}

int32_t __kmpc_get_hardware_num_blocks(void) { return (int32_t)grid_size(); }
int32_t __kmpc_get_warp_size(void) { return WARP_SIZE; }
int8_t __kmpc_is_spmd_exec_mode(void) { return is_spmd; }

void __kmpc_error(location, int32_t severity, const char *message) {
    enum { SEVERITY_FATAL = 2 };
    if (!message) message = "no message";
    if (severity == SEVERITY_FATAL) fail("error directive: %s", (intptr_t)message);
    driver_printf("heddle: warning from an error directive: %s\n", &message);
}
