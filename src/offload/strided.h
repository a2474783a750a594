// The strided array sections of `target update`, as planes of equally spaced rows.
#pragma once

#include "offload/items.h"

struct plane {
    char *start;
    size_t size, rows, pitch;
};

enum { MAX_SECTION_RANK = 32 };

struct section {
    size_t extent; // From the first byte to the last.
    size_t planes; // 0 for an empty section.
    struct plane first_plane;
    size_t outer_rank; // The dimensions that lie outside a plane.
    struct dimension {
        size_t count, stride;
    } dimensions[MAX_SECTION_RANK];
};

// `item` is a ROLE_SECTION among `items`.
struct section section_read(const struct item *item, const item_list *items);
struct plane section_plane(const struct section *section, size_t index);
