// Allocation and copies, in the CUDA back end.
#include "offload/cuda/driver.h"

bool gpu_allocate(const struct gpu *gpu, enum driver_memory kind, size_t size, char **address) {
    IN_CONTEXT(gpu);
    if (kind == MEMORY_PINNED)
        return CALL(cuMemHostAlloc, (void **)address, size,
                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    CUdeviceptr block = 0;
    bool allocated = kind == MEMORY_MANAGED
                         ? CALL(cuMemAllocManaged, &block, size, CU_MEM_ATTACH_GLOBAL)
                         : CALL(cuMemAlloc_v2, &block, size);
    *address = (char *)block;
    return allocated;
}

bool gpu_release(const struct gpu *gpu, enum driver_memory kind, char *address) {
    IN_CONTEXT(gpu);
    bool released = kind == MEMORY_PINNED ? CALL(cuMemFreeHost, address)
                                          : CALL(cuMemFree_v2, (CUdeviceptr)address);
    return released || gpu_driver_has_exited();
}

bool gpu_pin(const struct gpu *gpu, void *host, size_t size) {
    IN_CONTEXT(gpu);
    return CALL(cuMemHostRegister_v2, host, size,
                CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
}

bool gpu_unpin(const struct gpu *gpu, void *host) {
    IN_CONTEXT(gpu);
    return CALL(cuMemHostUnregister, host) || gpu_driver_has_exited();
}

// The query fails for memory that the driver does not know.
bool gpu_can_reach(const struct gpu *gpu, const void *host) {
    if (gpu->reaches_host_memory) return true;
    IN_CONTEXT(gpu);
    CUdeviceptr address = (CUdeviceptr)host, seen = 0;
    return CALL(cuPointerGetAttribute, &seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address) &&
           seen == address;
}

static bool copy_row(gpu_stream stream, struct gpu_place to, struct gpu_place from, size_t size) {
    CUdeviceptr target = (CUdeviceptr)to.address, source = (CUdeviceptr)from.address;
    if (!from.gpu) return CALL(cuMemcpyHtoDAsync_v2, target, from.address, size, stream);
    if (!to.gpu) return CALL(cuMemcpyDtoHAsync_v2, to.address, source, size, stream);
    if (to.gpu == from.gpu) return CALL(cuMemcpyDtoDAsync_v2, target, source, size, stream);
    return CALL(cuMemcpyPeerAsync, target, to.gpu->context, source, from.gpu->context, size,
                stream);
}

static bool copy_plane(gpu_stream stream, struct gpu_place to, struct gpu_place from, size_t size,
                       size_t rows) {
    // The driver reads the host or the device address of each side, as its type says.
    CUDA_MEMCPY2D plane = {
        .srcMemoryType = from.gpu ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .srcHost = from.address,
        .srcDevice = (CUdeviceptr)from.address,
        .srcPitch = from.pitch,
        .dstMemoryType = to.gpu ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .dstHost = to.address,
        .dstDevice = (CUdeviceptr)to.address,
        .dstPitch = to.pitch,
        .WidthInBytes = size,
        .Height = rows,
    };
    return CALL(cuMemcpy2DAsync_v2, &plane, stream);
}

// The manual lets a two-dimensional copy between device addresses fail for pitches that the driver
// did not choose, so those go row by row.
static bool fits_plane(const struct gpu *gpu, struct gpu_place to, struct gpu_place from,
                       size_t size) {
    return !(to.gpu && from.gpu) && min_u64(to.pitch, from.pitch) >= size &&
           max_u64(to.pitch, from.pitch) <= (size_t)gpu->max_pitch;
}

bool gpu_copy(const struct gpu *gpu, gpu_stream stream, struct gpu_place to, struct gpu_place from,
              size_t size, size_t rows) {
    IN_CONTEXT(gpu);
    if (to.pitch == size && from.pitch == size) return copy_row(stream, to, from, size * rows);
    if (rows > 1 && fits_plane(gpu, to, from, size))
        return copy_plane(stream, to, from, size, rows);
    for (; rows > 0; rows--, to.address += to.pitch, from.address += from.pitch)
        if (!copy_row(stream, to, from, size)) return false;
    return true;
}

bool gpu_fill(const struct gpu *gpu, gpu_stream stream, char *address, int byte, size_t size) {
    IN_CONTEXT(gpu);
    return CALL(cuMemsetD8Async, (CUdeviceptr)address, (unsigned char)byte, size, stream);
}
