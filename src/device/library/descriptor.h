// How flang describes an array or a scalar to its runtime.
#pragma once

#include "../gpu.h"

struct descriptor {
    char *base;
    size_t element_size;
    int32_t version;
    uint8_t rank, type, attribute, extra;
    struct dimension {
        int64_t lower, extent, stride; // The stride is in bytes.
    } dimensions[];
};

enum { ATTRIBUTE_ALLOCATABLE = 2 };
enum type_code {
    TYPE_INTEGER_1 = 7,
    TYPE_INTEGER_8 = 10,
    TYPE_LOGICAL_2 = 13,
    TYPE_LOGICAL_8 = 15,
    TYPE_REAL_4 = 27,
    TYPE_REAL_8,
    TYPE_COMPLEX_4 = 34,
    TYPE_COMPLEX_8,
    TYPE_LOGICAL_1 = 39,
    TYPE_CHARACTER,
};

static inline size_t element_count(const struct descriptor *array) {
    size_t count = 1;
    for (int i = 0; i < array->rank; i++) count *= MAX(array->dimensions[i].extent, 0);
    return count;
}

// In Fortran's order, from zero. A scalar is its own element at any index.
static inline char *element_at(const struct descriptor *array, size_t index) {
    char *element = array->base;
    for (int i = 0; i < array->rank; index /= array->dimensions[i++].extent)
        element += (int64_t)(index % array->dimensions[i].extent) * array->dimensions[i].stride;
    return element;
}
