// A construct's list items, with user-defined mappers expanded.
#pragma once

#include "offload/abi.h"
#include "offload/table.h"

enum item_role {
    ROLE_STORAGE, // Is mapped.
    ROLE_POINTER, // A section of length zero: counts as a reference to whatever is there.
    ROLE_LOOKUP,  // Only needs a device address: use_device_ptr, or an item that a mapper maps.
    ROLE_ATTACH,
    ROLE_CAPTURE, // The field at `base`, in a lambda, refers to the storage at `begin`.
    ROLE_PRIVATE,
    ROLE_VALUE,
    ROLE_SECTION, // The first element of a strided section. The items for its shape follow.
    ROLE_SHAPE,   // A count or a stride, in `begin`: see compiler/section.h.
};

struct item {
    enum item_role role;
    uint64_t type;
    char *base, *begin;
    size_t size;
    const char *name;
    void **result;                    // Where ITEM_RETURN puts the device address.
    struct mapping *mapping;          // Pinned by the operation; NULL if the item is not present.
    bool may_copy_early, copied_back; // See mapping_copy_back_early.
    size_t private_offset;            // Of a ROLE_PRIVATE, in the operation's block.
};

typedef VECTOR(struct item) item_list;

void items_collect(item_list *items, size_t count, const struct clauses *clauses);

// What a mapper calls, with the handle that it was given.
void items_push_component(void *handle, void *base, void *begin, size_t size, uint64_t type,
                          const char *name);
size_t items_count_components(const void *handle);

// The host address that stands for the item in the program: `p` for p[2:n].
static inline char *item_host_base(const struct item *item) {
    if (item->role == ROLE_CAPTURE) return item->begin;
    return item->type & (ITEM_POINTEE | ITEM_ATTACH) ? *(char **)item->base : item->base;
}

// The same on the device. Storage that is not present keeps its host address.
static inline char *item_device_base(const struct item *item) {
    if (item->mapping) return mapping_translate(item->mapping, item_host_base(item));
    return item->type & ITEM_NULL_IF_ABSENT ? NULL : item_host_base(item);
}
