#include "offload/strided.h"

#include "base/message.h"
#include "offload/origin.h"

// The contiguous inner dimensions make one row, and the next dimension counts the rows.
static void cut_into_planes(struct section *section, size_t rank, const struct item *element) {
    const struct dimension *dimensions = section->dimensions;
    struct plane plane = {element->begin, element->size, 1, 0};
    for (; rank > 0; rank--) {
        const struct dimension *inner = &dimensions[rank - 1];
        if (inner->stride != plane.size && inner->count != 1) break;
        plane.size *= inner->count;
    }
    if (rank > 0) {
        rank--;
        plane.rows = dimensions[rank].count;
        plane.pitch = dimensions[rank].stride;
    }
    section->first_plane = plane;
    section->outer_rank = rank;
    section->planes = 1;
    for (size_t i = 0; i < rank; i++) section->planes *= dimensions[i].count;
}

struct section section_read(const struct item *item, const item_list *items) {
    struct section section = {.extent = item->size};
    size_t rank = 0;
    for (const struct item *shape = item + 1;
         shape < items->at + items->count && shape->role == ROLE_SHAPE; shape += 2) {
        ptrdiff_t count = (ptrdiff_t)shape[0].begin, stride = (ptrdiff_t)shape[1].begin;
        if (count <= 0) return section;
        if (count == 1) continue;
        if (stride <= 0 || rank == MAX_SECTION_RANK)
            fatal("cannot update the section at %s: %s",
                  describe_storage(item->name, item->begin, item->size).text,
                  stride <= 0 ? "its step is not positive" : "it has too many dimensions");
        section.dimensions[rank++] = (struct dimension){count, stride};
        section.extent += (count - 1) * stride;
    }
    cut_into_planes(&section, rank, item);
    return section;
}

struct plane section_plane(const struct section *section, size_t index) {
    struct plane plane = section->first_plane;
    for (size_t i = section->outer_rank; i-- > 0; index /= section->dimensions[i].count)
        plane.start += index % section->dimensions[i].count * section->dimensions[i].stride;
    return plane;
}
