// Memory management routines.
#include "abi/omp/routine.h"
#include "core/memory/block.h"

GNU_FORM("OMP_5.0.1", omp_allocator_handle_t, omp_init_allocator, omp_memspace_handle_t space,
         int count, const omp_alloctrait_t traits[]) {
    return allocator_create(space, count, traits, false);
}

LLVM_FORM(omp_allocator_handle_t, omp_init_allocator, omp_memspace_handle_t space, int count,
          const omp_alloctrait_t traits[]) {
    return allocator_create(space, count, traits, true);
}

ROUTINE("OMP_5.0.1", void, omp_destroy_allocator, omp_allocator_handle_t allocator) {
    allocator_destroy(allocator);
}

ROUTINE("OMP_5.0.1", void, omp_set_default_allocator, omp_allocator_handle_t allocator) {
    allocator_set_default(allocator);
}

ROUTINE("OMP_5.0.1", omp_allocator_handle_t, omp_get_default_allocator, void) {
    return allocator_default();
}

ROUTINE("OMP_5.0.1", void *, omp_alloc, size_t size, omp_allocator_handle_t allocator) {
    return block_allocate(allocator, 1, size);
}

ROUTINE("OMP_5.0.2", void *, omp_aligned_alloc, size_t alignment, size_t size,
        omp_allocator_handle_t allocator) {
    return block_allocate(allocator, alignment, size);
}

ROUTINE("OMP_5.0.2", void *, omp_calloc, size_t count, size_t size,
        omp_allocator_handle_t allocator) {
    return block_allocate_zeroed(allocator, 1, count, size);
}

ROUTINE("OMP_5.0.2", void *, omp_aligned_calloc, size_t alignment, size_t count, size_t size,
        omp_allocator_handle_t allocator) {
    return block_allocate_zeroed(allocator, alignment, count, size);
}

ROUTINE("OMP_5.0.2", void *, omp_realloc, void *block, size_t size,
        omp_allocator_handle_t allocator, UNUSED omp_allocator_handle_t old_allocator) {
    return block_resize(block, allocator, size);
}

ROUTINE("OMP_5.0.1", void, omp_free, void *block, UNUSED omp_allocator_handle_t allocator) {
    block_free(block);
}

// OpenMP 6.0 has five ways to name a set of devices, each for a memory space and for an allocator.

static omp_allocator_handle_t allocator_in(omp_memspace_handle_t space) {
    return space ? allocator_create(space, 0, NULL, false) : omp_null_allocator;
}

// Memory that every device can reach is the memory that the first shares with the host.
static omp_memspace_handle_t space_for_all(omp_memspace_handle_t base) {
    return memory_space_for(1, (const int[]){0}, true, base);
}

#define FOR_DEVICES(set, space, ...)                                                               \
    LLVM_ROUTINE(omp_memspace_handle_t, omp_get_##set##_memspace, __VA_ARGS__) { return space; }   \
    LLVM_ROUTINE(omp_allocator_handle_t, omp_get_##set##_allocator, __VA_ARGS__) {                 \
        return allocator_in(space);                                                                \
    }

FOR_DEVICES(device, memory_space_for(1, &device, false, base), int device,
            omp_memspace_handle_t base)
FOR_DEVICES(device_and_host, memory_space_for(1, &device, true, base), int device,
            omp_memspace_handle_t base)
FOR_DEVICES(devices, memory_space_for(count, devices, false, base), int count, const int *devices,
            omp_memspace_handle_t base)
FOR_DEVICES(devices_and_host, memory_space_for(count, devices, true, base), int count,
            const int *devices, omp_memspace_handle_t base)
FOR_DEVICES(devices_all, space_for_all(base), omp_memspace_handle_t base)

// Every memory space is one resource.
LLVM_ROUTINE(int, omp_get_memspace_num_resources, omp_memspace_handle_t handle) {
    struct memory_space space;
    return memory_space_find(handle, &space);
}

LLVM_ROUTINE(omp_memspace_handle_t, omp_get_submemspace, omp_memspace_handle_t space, int count,
             const int *resources) {
    bool whole = count == 1 && resources && resources[0] == 0;
    return whole && routine_omp_get_memspace_num_resources(space) ? space : omp_null_mem_space;
}

// Only a team on a GPU has a dynamic groupprivate block.
LLVM_ROUTINE(void *, omp_get_dyn_gprivate_ptr, UNUSED size_t offset, UNUSED omp_access_t group) {
    return NULL;
}
EXPORT_LLVM(routine_omp_get_dyn_gprivate_ptr, omp_get_dyn_gprivate_nofb_ptr);

LLVM_ROUTINE(size_t, omp_get_dyn_gprivate_size, UNUSED omp_access_t group) { return 0; }

LLVM_ROUTINE(omp_memspace_handle_t, omp_get_dyn_gprivate_memspace, UNUSED omp_access_t group) {
    return omp_null_mem_space;
}
