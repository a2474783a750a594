// Memory spaces and allocators. Handles and traits have the values of omp.h; where libgomp's and
// libomp's differ, both are accepted.
#pragma once

#include <omp.h>

#include "base/atomic.h"
#include "base/compiler.h"

enum {
    GNU_DEFAULT_SPACE = 0, // libomp's too, up to version 20.
    LLVM_DEFAULT_SPACE = 99,
    FIRST_DEVICE_SPACE = 512, // Plus a device number: the memory of that device.
    MAX_PREDEFINED_HANDLE = 1024,
};

// Where an allocator's memory comes from.
enum memory_source {
    SOURCE_HOST,
    SOURCE_PINNED,  // Host pages that stay in memory.
    SOURCE_MANAGED, // Moves between the host and the devices; host memory where there are none.
    SOURCE_DEVICE,  // The host cannot touch it, unless the device is the host.
};

struct memory_space {
    enum memory_source source;
    int device; // A program's device number.
};

// Constant from its creation, but for `pool_used`.
struct allocator {
    // It comes first, so that a handle also serves as the address of one (see abi/fortran/table.c).
    omp_allocator_handle_t handle;
    bool lenient; // Memory that cannot be pinned is still supplied.
    struct memory_space space;
    size_t alignment;
    size_t pool_size;         // 0 for no limit.
    _Atomic size_t pool_used; // Written by any thread that allocates or frees.
    omp_alloctrait_value_t fallback, partition;
    omp_allocator_handle_t fallback_allocator;
};

// False when the handle names no space.
bool memory_space_find(omp_memspace_handle_t handle, struct memory_space *space);

// The space like `base` that the given devices, and the host if asked, can all reach.
// omp_null_mem_space when an argument is wrong.
omp_memspace_handle_t memory_space_for(int count, const int devices[], bool with_host,
                                       omp_memspace_handle_t base);

// omp_null_allocator when the space or a trait is wrong. A `lenient` allocator is like libomp's, to
// which the traits that do not size, align or fall back are only hints.
omp_allocator_handle_t allocator_create(omp_memspace_handle_t space, int count,
                                        const omp_alloctrait_t traits[], bool lenient);
void allocator_destroy(omp_allocator_handle_t handle);

// omp_null_allocator gives the default one. A handle that names none ends the program.
struct allocator *allocator_find(omp_allocator_handle_t handle);

// def-allocator-var.
omp_allocator_handle_t allocator_default(void);
void allocator_set_default(omp_allocator_handle_t handle);

// Reads a value of OMP_ALLOCATOR. A wrong one gives a warning and omp_default_mem_alloc.
omp_allocator_handle_t allocator_parse(const char *text);
