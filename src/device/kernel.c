// The start and end of a kernel.
#include "team.h"

enum { RUN_USER_CODE = -1 };

// OpenMPOpt puts this after each sequential side effect of a converted kernel, which thread 0
// alone performs, so that the others see its result.
INLINED void __kmpc_barrier_simple_spmd(location, int32_t) { sync_block_aligned(); }

// The linker gives the other threads of a generic kernel their loop, if it has parallel regions.
INLINED int32_t __kmpc_target_init(const struct kernel_environment *kernel,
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
    return (int32_t)thread_in_block();
}

INLINED void __kmpc_target_deinit(void) {
    if (!is_spmd) {
        await_events();
        dismiss_workers();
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
    return (int32_t)thread_in_block();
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
