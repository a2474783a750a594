#include "offload/items.h"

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

void items_collect(item_list *items, size_t count, const struct clauses *clauses) {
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
        // A mapper cannot be handed the description of a strided section, and one that is handed
        // a negative length never ends.
        if (mapper && item.role == ROLE_STORAGE && !(item.type & ITEM_STRIDED) &&
            clauses->sizes[i] > 0) {
            mapper(&(struct expansion){items, item, 0}, item.base, item.begin, clauses->sizes[i],
                   (int64_t)item.type, item.name);
            item.role = ROLE_LOOKUP;
        }
        VECTOR_PUSH(*items, item);
    }
}
