// A program's image on one device: its variables, its constructors and its kernels.
#pragma once

#include "device/launch.h"
#include "offload/device.h"

// Constant once found, but for `occupancy`.
struct kernel {
    const void *host; // The address by which the program names the region.
    const char *name;
    struct gpu_kernel code;
    bool is_bare; // `ompx_bare`: it has no environment, and its grid is the program's to choose.
    bool assumes_enough_teams; // Each team runs one chunk of the loop at most.
    struct kernel_environment environment;
    // The last block size asked about, in the upper half, and how many such blocks the GPU holds.
    // Any launch may replace it.
    _Atomic uint64_t occupancy;
};

// The caller of these three holds the device's load lock. A program that cannot be loaded is
// reported when one of its regions is met.
void modules_load(struct device *device, const struct program *program);
void modules_unload(struct device *device, const struct program *program); // NULL for all.
void modules_destruct(struct device *device);

// Ends the program if the device has no such kernel.
struct kernel *modules_find_kernel(struct device *device, const void *host,
                                   const struct origin *origin);
