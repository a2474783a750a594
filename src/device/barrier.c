// The barrier among the threads of a region, whatever their number, and what builds on it.
#include "team.h"

// The low bits count the warps that have arrived, and PHASE flips when the last does: the first
// warp adds what the others' ones leave to make up PHASE. It cannot flip again until every warp has
// seen it, since each must arrive anew.
#define PHASE (UINT32_C(1) << 31)
static SHARED uint32_t arrivals;

INLINED void barrier_start(void) { arrivals = 0; }

// For a team that ends in the middle of a warp. The rest of that warp is waiting at the region's
// closing barrier, so a hardware barrier would never count the warp.
static NOINLINE void sync_in_memory(uint32_t threads) {
    uint32_t lanes = low_bits(lanes_among(threads));
    // Lane 0 speaks for its warp: the others have arrived, and their writes precede its fence.
    sync_lanes(lanes);
    if (threads <= WARP_SIZE) return;
    if (lane_in_warp() == 0) {
        uint32_t share = warp_in_block() == 0 ? PHASE - (warps_for(threads) - 1) : 1;
        // Release: the warp's writes are visible before its arrival is.
        fence_block();
        uint32_t before = add_relaxed(&arrivals, share);
        while (!((load_relaxed(&arrivals) ^ before) & PHASE)) relax();
        // Acquire: pairs with every other warp's release.
        fence_block();
    }
    // The others leave after lane 0, and see what it has acquired.
    sync_lanes(lanes);
}

INLINED void team_barrier(void) {
    if (!in_outermost_region()) return;
    // A team of all threads may end in a partial warp, but the lanes beyond it have exited or never
    // existed. A generic kernel's main thread is in a later warp.
    if (region_threads == ALL_THREADS || region_threads % WARP_SIZE == 0)
        sync_warps(warps_for(region_size()));
    else
        sync_in_memory(region_size());
}

void __kmpc_barrier(location, int32_t) {
    await_events();
    team_barrier();
}

// cancel-var is false on the device.
int32_t __kmpc_cancel(location, int32_t, int32_t) { return false; }
int32_t __kmpc_cancellationpoint(location, int32_t, int32_t) { return false; }
int32_t __kmpc_cancel_barrier(location where, int32_t thread) {
    __kmpc_barrier(where, thread);
    return false;
}

// A flush orders memory for every thread of the device, and all flushes have one order.
void __kmpc_flush(location) { fence_device(); }

int32_t __kmpc_masked(location, int32_t, int32_t filter) {
    return (int32_t)thread_number() == filter;
}
int32_t __kmpc_master(location, int32_t) { return thread_number() == 0; }
int32_t __kmpc_single(location, int32_t) { return thread_number() == 0; }
void __kmpc_end_masked(location, int32_t) {}
void __kmpc_end_master(location, int32_t) {}
void __kmpc_end_single(location, int32_t) {}
