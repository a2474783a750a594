// Memory for the virtual GPU's own structures.
#pragma once

#include <string.h>

#include "base/alloc.h"
#include "base/vector.h"

#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type), "the virtual GPU"))

static inline char *copy_text(const char *text, size_t length) {
    return memcpy(allocate_zeroed(length + 1, 1, "the virtual GPU"), text, length);
}
