// The strided array sections of `target update`, as planes of equally spaced rows.
#pragma once

#include "offload/items.h"

struct plane {
    char *start;
    size_t size, rows, pitch;
};

struct section {
    char *start;
    size_t extent; // From the first byte to the last.
    size_t planes; // 0 for an empty section.
    struct plane first_plane;
    const struct strided_dimension *dimensions;
    size_t outer_rank; // The dimensions that lie outside a plane.
};

// `item` is one of `items`. Returns why it cannot be decoded, or NULL.
const char *section_decode(struct section *section, const struct item *item, const item_list *items,
                           const struct table *table);
struct plane section_plane(const struct section *section, size_t index);
