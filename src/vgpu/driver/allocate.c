// Allocation by the host. Freeing does not wait for the device, which the driver's documentation
// allows: a kernel that still uses the memory is reported.
#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { BUFFER_ALIGNMENT = 256, HOST_ALLOC_FLAGS = 7, HOST_REGISTER_FLAGS = 15, ATTACH_HOST = 2 };

static CUresult allocate(CUdeviceptr *address, size_t size, enum use use) {
    CUcontext context;
    {
        ENTER(NEED_CONTEXT);
        context = current_context();
    }
    if (!address || !size) return CUDA_ERROR_INVALID_VALUE;
    struct allocation *allocation =
        memory_allocate(&context->memory, size, BUFFER_ALIGNMENT, use, NULL);
    if (!allocation) return CUDA_ERROR_OUT_OF_MEMORY;
    *address = allocation->address;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    return allocate(address, size, USE_BUFFER);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != ATTACH_HOST) return CUDA_ERROR_INVALID_VALUE;
    return allocate(address, size, USE_MANAGED);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    if (!address || flags & ~HOST_ALLOC_FLAGS) return CUDA_ERROR_INVALID_VALUE;
    CUdeviceptr pinned;
    TRY(allocate(&pinned, size, USE_PINNED));
    *address = (void *)(uintptr_t)pinned;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **address, size_t size) { return cuMemHostAlloc(address, size, 0); }

static CUresult release(uint64_t address, unsigned uses, CUresult otherwise) {
    ENTER(NEED_CONTEXT);
    return !address || memory_free(address, uses) ? CUDA_SUCCESS : otherwise;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    return release(address, USE_BUFFER | USE_MANAGED, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemFreeHost(void *address) {
    return release((uintptr_t)address, USE_PINNED, CUDA_ERROR_INVALID_VALUE);
}

CUresult cuMemHostUnregister(void *address) {
    if (!address) return CUDA_ERROR_INVALID_VALUE;
    return release((uintptr_t)address, USE_REGISTERED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

CUresult cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
    ENTER(NEED_CONTEXT);
    if (!address || !size || size > GLOBAL_START || flags & ~HOST_REGISTER_FLAGS ||
        is_device_address((uintptr_t)address))
        return CUDA_ERROR_INVALID_VALUE;
    return memory_register(&current_context()->memory, address, size)
               ? CUDA_SUCCESS
               : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER(NEED_CONTEXT);
    if (available) *available = memory_available(&current_context()->memory);
    if (total) *total = device_memory_bytes();
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    ENTER(NEED_CONTEXT);
    struct allocation *found = memory_find(address, 1);
    bool is_known = found && found->use != USE_HEAP;
    if (is_known && base) *base = found->address;
    if (is_known && size) *size = found->size;
    memory_drop(found);
    return is_known ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, unsigned flags) {
    if (flags || is_device_address((uintptr_t)host)) return CUDA_ERROR_INVALID_VALUE;
    return cuPointerGetAttribute(address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (uintptr_t)host);
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
    ENTER(NEED_CONTEXT);
    if (!value || attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER) return CUDA_ERROR_INVALID_VALUE;
    struct allocation *found = memory_find(address, 1);
    bool is_accessible = found ? memory_is_visible(found, &current_context()->memory)
                               : driver_settings.is_unified && !is_device_address(address);
    memory_drop(found);
    if (!is_accessible) return CUDA_ERROR_INVALID_VALUE;
    *(CUdeviceptr *)value = address;
    return CUDA_SUCCESS;
}
