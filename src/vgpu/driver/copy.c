// Copies and fills. As on hardware, a pageable source is read during the call, and a call with a
// pageable destination waits; everything else happens when its stream gets to it.
#include <stdlib.h>

#include "base/message.h"
#include "vgpu/driver/driver.h"
#include "vgpu/hardware.h"

enum { MEMORYTYPE_UNIFIED = 4 };

// One end of a copy.
struct side {
    uint64_t address, pitch;
    bool may_be_pageable;
    unsigned char *bytes;
    struct allocation *allocation; // Held until the copy is done; NULL for pageable memory.
};

struct copy_work {
    struct work work;
    struct side to, from; // A fill has no `from`.
    uint64_t width, height;
    bool is_fill;
    unsigned char fill;
    unsigned char *staged;
};

static struct side on_host(const void *address) {
    return (struct side){.address = (uintptr_t)address, .may_be_pageable = true};
}

static struct side on_device(CUdeviceptr address) {
    return (struct side){.address = address, .may_be_pageable = driver_settings.is_unified};
}

static bool resolve(struct side *side, const struct copy_work *copy, const char *role) {
    uint64_t extent = (copy->height - 1) * side->pitch + copy->width;
    side->allocation = memory_find(side->address, extent);
    if (side->allocation && side->allocation->use == USE_HEAP) {
        warn_user("virtual GPU: the %s of a transfer, at %#lx, is from malloc in a kernel, which "
                  "only kernels can reach",
                  role, side->address);
        return false;
    }
    if (side->allocation)
        side->bytes = side->allocation->bytes + (side->address - side->allocation->address);
    else if (side->may_be_pageable && !is_device_address(side->address))
        side->bytes = (unsigned char *)(uintptr_t)side->address;
    if (side->bytes) return true;
    char where[400];
    memory_describe(side->address, extent, where, sizeof where);
    warn_user("virtual GPU: invalid %s of a transfer, %lu bytes at %#lx: %s", role, extent,
              side->address, where);
    return false;
}

static void copy_rows(const struct copy_work *copy, unsigned char *to, uint64_t pitch) {
    for (uint64_t row = 0; row < copy->height; row++) {
        if (copy->is_fill)
            memset(to + row * pitch, copy->fill, copy->width);
        else
            memmove(to + row * pitch, copy->from.bytes + row * copy->from.pitch, copy->width);
    }
}

static void release_copy(struct copy_work *copy) {
    memory_drop(copy->to.allocation);
    memory_drop(copy->from.allocation);
    free(copy->staged);
}

static bool was_freed(const struct side *side) {
    return side->allocation && load_relaxed(&side->allocation->is_freed);
}

static CUresult run_copy(struct work *work, CUresult status) {
    struct copy_work *copy = (struct copy_work *)work;
    pthread_mutex_unlock(&driver_lock);
    if (!status && (was_freed(&copy->to) || was_freed(&copy->from))) {
        report_fault("use after free: memory was freed while a transfer to or from it was queued");
        status = CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    if (!status) copy_rows(copy, copy->to.bytes, copy->to.pitch);
    release_copy(copy);
    pthread_mutex_lock(&driver_lock);
    return status;
}

static CUresult prepare(struct copy_work *copy) {
    if (!resolve(&copy->to, copy, "destination")) return CUDA_ERROR_INVALID_VALUE;
    if (copy->is_fill) return CUDA_SUCCESS;
    if (!resolve(&copy->from, copy, "source")) return CUDA_ERROR_INVALID_VALUE;
    if (copy->from.allocation || !copy->to.allocation) return CUDA_SUCCESS;
    copy->staged = malloc(copy->width * copy->height);
    if (!copy->staged) return CUDA_ERROR_OUT_OF_MEMORY;
    copy_rows(copy, copy->staged, copy->width);
    copy->from = (struct side){.bytes = copy->staged, .pitch = copy->width};
    return CUDA_SUCCESS;
}

static CUresult submit(struct copy_work copy, CUstream stream) {
    ENTER(NEED_CONTEXT);
    TRY(stream_resolve(&stream));
    if (!copy.width || !copy.height) return CUDA_SUCCESS;
    CUresult status = prepare(&copy);
    if (status) {
        release_copy(&copy);
        return status;
    }
    struct copy_work *work = NEW(struct copy_work);
    *work = copy;
    work->work.run = run_copy;
    struct mark mark = stream_submit(stream, &work->work);
    return copy.to.allocation ? CUDA_SUCCESS : mark_wait(mark);
}

static CUresult submit_row(struct side to, struct side from, size_t size, CUstream stream) {
    return submit((struct copy_work){.to = to, .from = from, .width = size, .height = 1}, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return submit_row(on_device(to), on_host(from), size, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return submit_row(on_host(to), on_device(from), size, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return submit_row(on_device(to), on_device(from), size, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream) {
    {
        ENTER(NEED_CONTEXT);
        if (!context_is_valid(to_context) || !context_is_valid(from_context))
            return CUDA_ERROR_INVALID_CONTEXT;
    }
    return cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) {
    struct copy_work fill = {
        .to = on_device(to), .width = size, .height = 1, .is_fill = true, .fill = byte};
    return submit(fill, stream);
}

// Moves the side to column `x` of row `y`.
static bool place_in_rectangle(struct side *side, CUmemorytype type, size_t x, size_t y,
                               size_t pitch, const CUDA_MEMCPY2D *copy) {
    side->address += y * pitch + x;
    side->pitch = pitch;
    side->may_be_pageable |= (int)type == MEMORYTYPE_UNIFIED;
    bool is_linear = type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_DEVICE ||
                     (int)type == MEMORYTYPE_UNIFIED;
    return is_linear && pitch <= INT32_MAX && copy->Height <= UINT32_MAX && x <= pitch &&
           copy->WidthInBytes <= pitch - x;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream) {
    if (!copy) return CUDA_ERROR_INVALID_VALUE;
    bool is_to_host = copy->dstMemoryType == CU_MEMORYTYPE_HOST;
    bool is_from_host = copy->srcMemoryType == CU_MEMORYTYPE_HOST;
    struct copy_work work = {.to = is_to_host ? on_host(copy->dstHost) : on_device(copy->dstDevice),
                             .from =
                                 is_from_host ? on_host(copy->srcHost) : on_device(copy->srcDevice),
                             .width = copy->WidthInBytes,
                             .height = copy->Height};
    if (!place_in_rectangle(&work.to, copy->dstMemoryType, copy->dstXInBytes, copy->dstY,
                            copy->dstPitch, copy) ||
        !place_in_rectangle(&work.from, copy->srcMemoryType, copy->srcXInBytes, copy->srcY,
                            copy->srcPitch, copy))
        return CUDA_ERROR_INVALID_VALUE;
    return submit(work, stream);
}

static CUresult synchronously(CUresult submitted) {
    return submitted ? submitted : cuStreamSynchronize(NULL);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    return synchronously(cuMemcpyHtoDAsync_v2(to, from, size, NULL));
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    return synchronously(cuMemcpyDtoHAsync_v2(to, from, size, NULL));
}

// Each address says for itself which side it is on.
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    struct side target = {.address = to, .may_be_pageable = true};
    struct side origin = {.address = from, .may_be_pageable = true};
    return synchronously(submit_row(target, origin, size, NULL));
}

// These two do not wait, in spite of their names.
CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return cuMemcpyDtoDAsync_v2(to, from, size, NULL);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char byte, size_t size) {
    return cuMemsetD8Async(to, byte, size, NULL);
}
