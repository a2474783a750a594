// What the offload library and the device runtime agree on. Both include this file, so it holds
// layouts and arithmetic only. Grids and blocks have one dimension, and a block runs one team.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024 };

enum kernel_mode {
    // One main thread runs the team's sequential code, in a warp of its own: the block needs
    // WARP_SIZE threads more than the team.
    KERNEL_GENERIC = 1,
    KERNEL_SPMD = 2,                                 // Every thread runs all of the kernel.
    KERNEL_CONVERTED = KERNEL_GENERIC | KERNEL_SPMD, // Generic, until OpenMPOpt made it SPMD.
};

// clang emits one as the constant `<kernel>_kernel_environment`. Limits that it does not know are
// zero or negative.
#define KERNEL_ENVIRONMENT_SUFFIX "_kernel_environment"
struct kernel_environment {
    uint8_t unused[2];
    uint8_t mode;                     // An enum kernel_mode.
    int32_t min_threads, max_threads; // Of the team, without a generic kernel's extra warp.
    int32_t min_teams, max_teams;
    int32_t reduction_record_size;  // Zero without a reduction across teams.
    int32_t reduction_record_count; // A suggestion, which Heddle does not follow.
    const void *location;
    void *dynamic_environment;
};
_Static_assert(sizeof(struct kernel_environment) == 48, "the layout is clang's");

// A kernel's first parameter points at one of these, in device memory that no other running kernel
// uses. It is NULL if `reduction_record_size` is zero. `teams_done` must be all zero at the launch,
// and is zero again after it, so a block that is kept for later launches is cleared only once.
enum { REDUCTION_RADIX = 16, REDUCTION_GROUPS = REDUCTION_RADIX * REDUCTION_RADIX };
struct launch_environment {
    uint32_t teams_done[REDUCTION_GROUPS + REDUCTION_RADIX + 1]; // For each node of the tree.
    _Alignas(128) char reduction_records[]; // One for each team; they need no initial value.
};

static inline size_t launch_environment_size(const struct kernel_environment *kernel,
                                             size_t teams) {
    if (kernel->reduction_record_size == 0) return 0;
    return sizeof(struct launch_environment) + teams * (size_t)kernel->reduction_record_size;
}

// Every image that has a kernel defines one of these. The offload library checks `version` when it
// loads the image, then writes the rest: an image without it has another device runtime.
#define DEVICE_ENVIRONMENT_SYMBOL "heddle_device_environment"
enum { DEVICE_ENVIRONMENT_VERSION = 2 };
struct device_environment {
    uint32_t version;
    int32_t device_number;
    int32_t device_count; // Also the host's device number.
    int32_t processors;   // Multiprocessors times the threads that each can hold.
    // The initial values of the device's control variables.
    int32_t default_device;
    int32_t teams;              // nteams-var, or 0.
    int32_t teams_thread_limit; // teams-thread-limit-var, or 0.
    uint32_t schedule_kind;     // An omp_sched_t; 0 is taken as static.
    int32_t schedule_chunk;
    // Set by the image: the device address of a word that is not zero if the program was built with
    // -fopenmp-assume-teams-oversubscription. A kernel without a reduction across teams then gives
    // each team one chunk at most, so the launch must have as many teams as the trip count needs.
    const uint32_t *assumes_enough_teams;
};

// The limits of stack and heap must be set before an image is loaded, so what it needs is spelled
// out in the name of a symbol.
#define NEEDS_PREFIX "heddle_needs_"
#define NEEDS_FORMAT "%zu_%zu_%zu_%zu"
struct needs {
    size_t stack;           // Of a thread, without recursion. Zero if the driver can work it out.
    size_t recursive_frame; // The largest, or zero.
    size_t thread_heap, team_heap; // For the shared locals of each thread and each team.
};

// An `indirect` function or a table of virtual functions has a constant with its device address. A
// variable of that name with this suffix, if there is one, takes the host's addresses of the same.
#define HOST_RANGE_SUFFIX "_on_host"
struct host_range {
    uint64_t start, size;
};
