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
    size_t planes;
    struct plane first_plane;
    const struct strided_dimension *dimensions;
    size_t outer_rank; // The dimensions that lie outside a plane.
};

// False if the section is empty.
bool section_decode(struct section *section, const struct item *item, const struct table *table);
struct plane section_plane(const struct section *section, size_t index);
