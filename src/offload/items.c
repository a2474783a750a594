#include "offload/items.h"

#include "compiler/section.h"
#include "offload/strided.h"

// A mapper at work on `whole`.
struct expansion {
    item_list *items;
    struct item whole;
    size_t components;
};

static enum item_role role_of(uint64_t type, size_t size) {
    if (type & ITEM_LITERAL) return type & ITEM_POINTEE ? ROLE_CAPTURE : ROLE_VALUE;
    if (type & ITEM_PRIVATE) return ROLE_PRIVATE;
    if (type & ITEM_ATTACH) return ROLE_ATTACH;
    if (size == SECTION_COUNT || size == SECTION_STRIDE) return ROLE_SHAPE;
    if (size > 0) return ROLE_STORAGE;
    return type & ITEM_RETURN ? ROLE_LOOKUP : ROLE_POINTER;
}

// A mapper hands `to` and `from` down to its components, but not the modifiers.
void items_push_component(void *handle, void *base, void *begin, size_t size, uint64_t type,
                          const char *name) {
    struct expansion *expansion = handle;
    const struct item *whole = &expansion->whole;
    type &= ~(ITEM_PARAMETER | ITEM_RETURN);
    type |= whole->type & (ITEM_ALWAYS | ITEM_DELETE | ITEM_CLOSE | ITEM_HOLD);
    if ((uintptr_t)begin - (uintptr_t)whole->begin < whole->size)
        type |= whole->type & ITEM_PRESENT;
    VECTOR_PUSH(*expansion->items, (struct item){.role = role_of(type, size),
                                                 .type = type,
                                                 .base = base,
                                                 .begin = begin,
                                                 .size = size,
                                                 .name = name ? name : whole->name});
    expansion->components++;
}

size_t items_count_components(const void *handle) {
    return ((const struct expansion *)handle)->components;
}

// A mapper that is handed a negative length never ends.
static void add_item(item_list *items, struct item item, mapper_function *mapper) {
    if (mapper && item.role == ROLE_STORAGE && !(item.type & ITEM_STRIDED) &&
        item.size <= PTRDIFF_MAX) {
        mapper(&(struct expansion){items, item, 0}, item.base, item.begin, (int64_t)item.size,
               (int64_t)item.type, item.name);
        item.role = ROLE_LOOKUP;
    }
    VECTOR_PUSH(*items, item);
}

// A mapper takes consecutive elements, so it gets the last item's section row by row.
static void map_section(item_list *items, mapper_function *mapper) {
    size_t first = items->count - 1;
    while (items->at[first].role == ROLE_SHAPE) first--;
    struct section section = section_read(&items->at[first], items);
    struct item row = items->at[first];
    items->count = first;
    row.role = ROLE_STORAGE;
    for (size_t i = 0; i < section.planes; i++) {
        struct plane plane = section_plane(&section, i);
        row.size = plane.size;
        for (size_t j = 0; j < plane.rows; j++) {
            row.base = row.begin = plane.start + j * plane.pitch;
            add_item(items, row, mapper);
        }
    }
}

void items_collect(item_list *items, size_t count, const struct clauses *clauses) {
    mapper_function *section_mapper = NULL;
    for (size_t i = 0; i < count; i++) {
        struct item item = {
            .role = role_of(clauses->types[i], (size_t)clauses->sizes[i]),
            .type = clauses->types[i],
            .base = clauses->bases[i],
            .begin = clauses->begins[i],
            .size = (size_t)clauses->sizes[i],
            .name = clauses->names ? clauses->names[i] : NULL,
            .result = &clauses->bases[i],
        };
        mapper_function *mapper = clauses->mappers ? clauses->mappers[i] : NULL;
        bool shape_follows = i + 1 < count && clauses->sizes[i + 1] == SECTION_COUNT;
        if (unlikely(shape_follows) && item.role != ROLE_SHAPE) {
            item.role = ROLE_SECTION;
            section_mapper = mapper;
        }
        add_item(items, item, mapper);
        if (unlikely(item.size == SECTION_STRIDE) && !shape_follows && section_mapper)
            map_section(items, section_mapper);
    }
}
