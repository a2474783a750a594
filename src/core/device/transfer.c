// The memory of a device: the host's is served here, and any other's by the offload library.
#include <stdlib.h>
#include <string.h>

#include "core/device/device.h"

void *device_allocate(int device, size_t size, const void *caller) {
    if (size == 0) return NULL;
    if (device == PROVIDER_HOST) return malloc(size);
    return device_provider()->allocate(device, MEMORY_DEVICE, size, caller);
}

void device_release(int device, void *address, const void *caller) {
    if (device == PROVIDER_HOST)
        free(address);
    else if (address)
        device_provider()->release(device, MEMORY_DEVICE, address, caller);
}

bool device_fill(int device, void *address, int byte, size_t size, bool nowait,
                 const void *caller) {
    if (size == 0) return true;
    if (device != PROVIDER_HOST)
        return device_provider()->fill(device, address, byte, size, nowait, caller);
    memset(address, byte, size);
    return true;
}

static bool is_empty(const struct device_copy *copy) {
    for (unsigned dimension = 0; dimension < copy->rank; dimension++)
        if (copy->volume[dimension] == 0) return true;
    return copy->element_size == 0;
}

// A volume may run past the end of a dimension into the next row: both peers allow that.
static bool is_addressable(const struct device_copy *copy, const struct copy_side *side) {
    size_t last = 0, bytes;
    for (unsigned dimension = 0; dimension < copy->rank; dimension++)
        if (__builtin_mul_overflow(last, side->dimensions[dimension], &last) ||
            __builtin_add_overflow(last, side->offsets[dimension], &last) ||
            __builtin_add_overflow(last, copy->volume[dimension] - 1, &last))
            return false;
    return side->address && !__builtin_mul_overflow(last, copy->element_size, &bytes);
}

bool device_copy_is_valid(const struct device_copy *copy) {
    return is_empty(copy) || (is_addressable(copy, &copy->to) && is_addressable(copy, &copy->from));
}

// The first byte of the row that `index` gives, counted within the volume.
static char *row_address(const struct device_copy *copy, const struct copy_side *side,
                         const size_t index[]) {
    size_t element = 0;
    for (unsigned dimension = 0; dimension < copy->rank; dimension++)
        element =
            element * side->dimensions[dimension] + side->offsets[dimension] + index[dimension];
    return side->address + element * copy->element_size;
}

static bool next_row(const struct device_copy *copy, size_t index[]) {
    for (int dimension = (int)copy->rank - 2; dimension >= 0; dimension--) {
        if (++index[dimension] < copy->volume[dimension]) return true;
        index[dimension] = 0;
    }
    return false;
}

bool device_copy(const struct device_copy *copy, const void *caller) {
    if (is_empty(copy)) return true;
    if (copy->to.device != PROVIDER_HOST || copy->from.device != PROVIDER_HOST)
        return device_provider()->copy(copy, caller);
    size_t row_size = copy->element_size * (copy->rank ? copy->volume[copy->rank - 1] : 1);
    size_t index[copy->rank + 1];
    memset(index, 0, sizeof index);
    do
        memmove(row_address(copy, &copy->to, index), row_address(copy, &copy->from, index),
                row_size);
    while (next_row(copy, index));
    return true;
}
