// clang-22 leaves three things out of a section's description, which are worked out here: its rank,
// the steps of its outer dimensions, and the place of an array within its structure.
#include "offload/strided.h"

enum { MAX_RANK = 32, MAX_INFERRED_STEP = 1024 };

// The item's size counts the records if the last length is a constant. Otherwise it is that length
// in bytes.
static bool has_rank(const struct item *item, size_t rank) {
    const struct strided_dimension *end = (const struct strided_dimension *)item->begin + rank;
    return end->first == 0 && end->count == 1 &&
           (item->size == rank + 1 || item->size == end[-1].count * end->stride);
}

// Returns 0 if the description makes no sense. In a[i:1][0:1][0:n] with whole rows, the middle
// dimension looks like the end too, and the true end follows the rows.
static size_t find_rank(const struct item *item) {
    const struct strided_dimension *dimensions = (const void *)item->begin;
    for (size_t rank = 1; rank <= MAX_RANK; rank++) {
        if (!has_rank(item, rank)) continue;
        bool may_go_on = item->size == dimensions[rank].stride &&
                         dimensions[rank - 1].stride > dimensions[rank].stride;
        return may_go_on && has_rank(item, rank + 2) ? rank + 2 : rank;
    }
    return 0;
}

static size_t extent_of(const struct strided_dimension *dimensions, size_t rank, size_t element) {
    size_t extent = element;
    for (size_t i = 0; i < rank; i++) extent += (dimensions[i].count - 1) * dimensions[i].stride;
    return extent;
}

// A lower bound is an index, whereas a stride is in bytes times the step. So the bytes from one
// index to the next are found with the smallest step that fits the room which the rest leaves.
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

// The base of a member is its structure's. But the item for the structure, which comes first,
// begins where its lowest member does, and that settles it for a member that is alone.
static bool is_only_member(const struct item *item, const item_list *items) {
    return item > items->at && !(item[-1].type & ITEM_MEMBER) &&
           (item + 1 == items->at + items->count || !(item[1].type & ITEM_MEMBER));
}

// The contiguous inner dimensions make one row, and the next dimension counts the rows.
static void cut_into_planes(struct section *section, size_t rank, size_t element) {
    const struct strided_dimension *dimensions = section->dimensions;
    struct plane plane = {section->start, element, 1, 0};
    for (; rank > 0; rank--) {
        const struct strided_dimension *inner = &dimensions[rank - 1];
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

const char *section_decode(struct section *section, const struct item *item, const item_list *items,
                           const struct table *table) {
    const struct strided_dimension *dimensions = (const void *)item->begin;
    size_t rank = find_rank(item), element = dimensions[rank].stride;
    if (rank == 0 || element == 0) return "clang's description of it cannot be read";
    *section = (struct section){.dimensions = dimensions};
    for (size_t i = 0; i < rank; i++)
        if ((int64_t)dimensions[i].count <= 0) return NULL;
    if (!(item->type & ITEM_MEMBER))
        section->start = find_start(item, rank, element, table);
    else if (is_only_member(item, items))
        section->start = item[-1].begin;
    else
        return "clang does not say where it lies in its structure; give it a directive of its own";
    section->extent = extent_of(dimensions, rank, element);
    cut_into_planes(section, rank, element);
    return NULL;
}

struct plane section_plane(const struct section *section, size_t index) {
    struct plane plane = section->first_plane;
    for (size_t i = section->outer_rank; i-- > 0; index /= section->dimensions[i].count)
        plane.start += index % section->dimensions[i].count * section->dimensions[i].stride;
    return plane;
}
