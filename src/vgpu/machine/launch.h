// Runs one kernel to its end on the calling thread.
#pragma once

#include "vgpu/ptx/module.h"

enum fault {
    FAULT_NONE,
    FAULT_ADDRESS,
    FAULT_ALIGNMENT,
    FAULT_INSTRUCTION, // A use that the PTX manual leaves undefined.
    FAULT_TRAP,
    FAULT_ASSERTION,
    FAULT_HANG,
};

struct launch_request {
    const struct function *kernel;
    const struct needs *needs;
    uint32_t grid[3], team_shape[3];
    uint32_t dynamic_shared_bytes;
    const unsigned char *parameters; // As laid out in the kernel's frame.
    uint64_t seed;
    uint64_t step_limit;  // 0 for none.
    uint32_t stack_limit; // For each thread.
    size_t printf_limit;
    bool shares_host_memory;
    const _Atomic bool *is_cancelled; // Ends the kernel early, without a fault of its own.
};

struct launch_result {
    enum fault fault;
    char *report; // Some lines about the fault, for the caller to free.
};

struct launch_result launch_run(const struct launch_request *request);
