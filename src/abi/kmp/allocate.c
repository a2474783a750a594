// The allocate clause and directive.
#include "abi/export.h"
#include "base/message.h"
#include "core/memory/block.h"

#define ALLOCATOR_ENTRY(result, name, ...)                                                         \
    LLVM_ENTRY(result, name, UNUSED int32_t gtid, __VA_ARGS__)

// As in libomp, a variable that cannot be had is a null pointer, which harms only code that uses
// it.
ALLOCATOR_ENTRY(void *, __kmpc_aligned_alloc, size_t alignment, size_t size,
                omp_allocator_handle_t allocator) {
    void *block = block_allocate(allocator, alignment, size);
    if (!block && size > 0)
        WARN_ONCE("the allocator of a variable cannot supply its %zu bytes", size);
    return block;
}

LLVM_ENTRY(void *, __kmpc_alloc, int32_t gtid, size_t size, omp_allocator_handle_t allocator) {
    return entry___kmpc_aligned_alloc(gtid, 1, size, allocator);
}

ALLOCATOR_ENTRY(void *, __kmpc_calloc, size_t count, size_t size,
                omp_allocator_handle_t allocator) {
    return block_allocate_zeroed(allocator, 1, count, size);
}

ALLOCATOR_ENTRY(void *, __kmpc_realloc, void *block, size_t size, omp_allocator_handle_t allocator,
                UNUSED omp_allocator_handle_t old_allocator) {
    return block_resize(block, allocator, size);
}

ALLOCATOR_ENTRY(void, __kmpc_free, void *block, UNUSED omp_allocator_handle_t allocator) {
    block_free(block);
}

ALLOCATOR_ENTRY(omp_allocator_handle_t, __kmpc_init_allocator, omp_memspace_handle_t space,
                int count, const omp_alloctrait_t traits[]) {
    return allocator_create(space, count, traits, true);
}

ALLOCATOR_ENTRY(void, __kmpc_destroy_allocator, omp_allocator_handle_t allocator) {
    allocator_destroy(allocator);
}

ALLOCATOR_ENTRY(void, __kmpc_set_default_allocator, omp_allocator_handle_t allocator) {
    allocator_set_default(allocator);
}

LLVM_ENTRY(omp_allocator_handle_t, __kmpc_get_default_allocator, UNUSED int32_t gtid) {
    return allocator_default();
}

// libomp also has the predefined handles as data. The numbers are those of its version 23.
#define HANDLE(name, value)                                                                        \
    static const uintptr_t handle_##name = (value);                                                \
    EXPORT_LLVM(handle_##name, name)
#define PREDEFINED(name) HANDLE(name, name)

PREDEFINED(omp_null_allocator);
PREDEFINED(omp_default_mem_alloc);
PREDEFINED(omp_large_cap_mem_alloc);
PREDEFINED(omp_const_mem_alloc);
PREDEFINED(omp_high_bw_mem_alloc);
PREDEFINED(omp_low_lat_mem_alloc);
PREDEFINED(omp_cgroup_mem_alloc);
PREDEFINED(omp_pteam_mem_alloc);
PREDEFINED(omp_thread_mem_alloc);
PREDEFINED(llvm_omp_target_host_mem_alloc);
PREDEFINED(llvm_omp_target_shared_mem_alloc);
PREDEFINED(llvm_omp_target_device_mem_alloc);
HANDLE(kmp_max_mem_alloc, MAX_PREDEFINED_HANDLE);
PREDEFINED(omp_null_mem_space);
HANDLE(omp_default_mem_space, LLVM_DEFAULT_SPACE);
PREDEFINED(omp_large_cap_mem_space);
PREDEFINED(omp_const_mem_space);
PREDEFINED(omp_high_bw_mem_space);
PREDEFINED(omp_low_lat_mem_space);
PREDEFINED(omp_cgroup_mem_space);
PREDEFINED(llvm_omp_target_host_mem_space);
PREDEFINED(llvm_omp_target_shared_mem_space);
PREDEFINED(llvm_omp_target_device_mem_space);
HANDLE(kmp_max_mem_space, MAX_PREDEFINED_HANDLE);
