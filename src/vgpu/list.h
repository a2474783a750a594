// Arrays that grow. A zeroed list is empty, and free(list.items) releases it.
#pragma once

#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Makes room for `wanted` items. Pointers into the list become invalid.
#define LIST_RESERVE(list, wanted)                                                                 \
    ((list).items = list_grow((list).items, &(list).capacity, (wanted), LIST_ITEM_SIZE(list)))

#define LIST_APPEND(list, ...)                                                                     \
    (LIST_RESERVE(list, (list).count + 1), (list).items[(list).count] = (__VA_ARGS__),             \
     (void)(list).count++)

#define LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list).items)[1])
#define LIST_LAST(list) ((list).items[(list).count - 1])

#define LIST_EACH(item, list)                                                                      \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

static inline void *list_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (likely(wanted <= *capacity)) return items;
    *capacity = max_u64(wanted, 2 * *capacity);
    return reallocate(items, *capacity, item_size, "the virtual GPU");
}

#define NEW(type) ((type *)allocate_zeroed(1, sizeof(type), "the virtual GPU"))

static inline char *copy_text(const char *text, size_t length) {
    return memcpy(allocate_zeroed(length + 1, 1, "the virtual GPU"), text, length);
}
