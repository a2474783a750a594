// The parts of a kernel as the compilers emit it.
#pragma once

#include "compiler/ir.h"

// The call that opens a parallel region, and its arguments.
#define PARALLEL_ENTRY "__kmpc_parallel_60"
enum {
    PARALLEL_ACTIVE = 2,
    PARALLEL_THREADS,
    PARALLEL_BODY = 5,
    PARALLEL_WRAPPER,
    PARALLEL_ARGUMENTS,
    PARALLEL_COUNT,
    PARALLEL_STRICT,
};

// A local that other threads may read comes from the first of these, and goes to the second.
#define ALLOCATE_SHARED "__kmpc_alloc_shared"
#define FREE_SHARED "__kmpc_free_shared"

// The call with which a kernel starts. An `ompx_bare` kernel has none, and counts as SPMD.
Value kernel_start(Value kernel);

// Where threads go from there: to the target region's code, or to wait for parallel regions.
Block kernel_user_block(Value kernel);
Block kernel_worker_block(Value kernel);

// The fields of struct kernel_environment, by position.
enum kernel_field { FIELD_MODE = 2, FIELD_MAX_THREADS = 4, FIELD_RECORD_SIZE = 7 };
int64_t kernel_get(Value kernel, enum kernel_field field);
void kernel_set(Value kernel, enum kernel_field field, int64_t value);

bool kernel_is_spmd(Value kernel);
