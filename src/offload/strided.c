#include "offload/strided.h"

// clang-22 gives each dimension's lower bound as an index, and its stride in bytes times the step,
// but not the step. In the last dimension the size of an element settles it. In the others, the
// step is taken as the smallest with which the section fits into its mapping, and that is nearly
// always 1.
enum { MAX_INFERRED_STEP = 1024 };

static size_t extent_of(const struct strided_dimension *dimensions, size_t rank, size_t element) {
    size_t extent = element;
    for (size_t i = 0; i < rank; i++) extent += (dimensions[i].count - 1) * dimensions[i].stride;
    return extent;
}

// The bytes from one index to the next, given the room that the rest of the section leaves.
static size_t infer_unit(const struct strided_dimension *dimension, size_t smallest, size_t element,
                         size_t room) {
    for (size_t step = 1; step <= MAX_INFERRED_STEP && dimension->stride / step >= smallest; step++)
        if (dimension->stride % (step * element) == 0 &&
            dimension->first * (dimension->stride / step) <= room)
            return dimension->stride / step;
    return dimension->stride;
}

// Inner dimensions have to fit into one index of the next outer one, and the outermost into the
// mapping.
static char *find_start(const struct item *item, size_t rank, size_t element,
                        const struct table *table) {
    const struct strided_dimension *dimensions = (const void *)item->begin;
    char *base = item_host_base(item);
    const struct mapping *mapping = table_find(table, base, 0);
    size_t offset = dimensions[rank - 1].first * element;
    for (size_t i = rank - 1; i-- > 0;) {
        size_t used = offset + extent_of(dimensions + i, rank - i, element);
        size_t inner = offset + extent_of(dimensions + i + 1, rank - i - 1, element);
        size_t limit = i > 0     ? dimensions[i - 1].stride
                       : mapping ? (size_t)(mapping->host + mapping->size - base)
                                 : SIZE_MAX;
        size_t room = limit > used ? limit - used : 0;
        offset += dimensions[i].first * infer_unit(&dimensions[i], inner, element, room);
    }
    return base + offset;
}

bool section_decode(struct section *section, const struct item *item, const struct table *table) {
    const struct strided_dimension *dimensions = (const void *)item->begin;
    size_t rank = item->size - 1, element = dimensions[rank].stride;
    for (size_t i = 0; i < rank; i++)
        if ((int64_t)dimensions[i].count <= 0) return false;
    if (rank == 0 || element == 0) return false;
    section->dimensions = dimensions;
    section->start = find_start(item, rank, element, table);
    section->extent = extent_of(dimensions, rank, element);

    struct plane plane = {section->start, element, 1, 0};
    for (;
         rank > 0 && (dimensions[rank - 1].stride == plane.size || dimensions[rank - 1].count == 1);
         rank--)
        plane.size *= dimensions[rank - 1].count;
    if (rank > 0) {
        rank--;
        plane.rows = dimensions[rank].count;
        plane.pitch = dimensions[rank].stride;
    }
    section->first_plane = plane;
    section->outer_rank = rank;
    section->planes = 1;
    for (size_t i = 0; i < rank; i++) section->planes *= dimensions[i].count;
    return true;
}

struct plane section_plane(const struct section *section, size_t index) {
    struct plane plane = section->first_plane;
    for (size_t i = section->outer_rank; i-- > 0; index /= section->dimensions[i].count)
        plane.start += index % section->dimensions[i].count * section->dimensions[i].stride;
    return plane;
}
