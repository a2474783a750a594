#include "offload/table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"

// A search that finds nothing has passed both neighbours on its way down, and notes them here.
struct query {
    uintptr_t first, last;
    struct mapping *below, *above;
};

static int compare_query(const void *key, const void *node) {
    struct query *query = (struct query *)key;
    struct mapping *mapping = (struct mapping *)node;
    uintptr_t first = (uintptr_t)mapping->host;
    if (query->last < first) {
        query->above = mapping;
        return -1;
    }
    if (query->first > first + (mapping->size - 1)) {
        query->below = mapping;
        return 1;
    }
    return 0;
}

static int compare_mappings(const void *one, const void *other) {
    uintptr_t a = (uintptr_t)((const struct mapping *)one)->host;
    uintptr_t b = (uintptr_t)((const struct mapping *)other)->host;
    return (a > b) - (a < b);
}

static struct mapping *search(const struct table *table, struct query *query) {
    struct mapping **node = tfind(query, &table->root, compare_query);
    return node ? *node : NULL;
}

struct mapping *table_find_any(const struct table *table, const char *host, size_t size) {
    uintptr_t first = (uintptr_t)host, last = first + min_u64(size - 1, UINTPTR_MAX - first);
    return search(table, &(struct query){.first = first, .last = last});
}

// The specification's "extended address range" runs from an item's base to its far end.
static struct mapping *find_pointee(const struct table *table, uintptr_t pointer) {
    struct query query = {.first = pointer, .last = pointer};
    struct mapping *holder = search(table, &query);
    if (holder || pointer == 0) return holder;
    if (query.above && pointer >= (uintptr_t)query.above->base) return query.above;
    if (query.below && pointer <= (uintptr_t)query.below->base) return query.below;
    return NULL;
}

struct mapping *table_find(const struct table *table, const char *host, size_t size) {
    struct mapping *mapping =
        size > 0 ? table_find_any(table, host, size) : find_pointee(table, (uintptr_t)host);
    return mapping && mapping->state == MAPPING_PRESENT ? mapping : NULL;
}

struct mapping *table_add(struct table *table, struct mapping fields) {
    struct mapping *mapping = reallocate(NULL, 1, sizeof *mapping, "a mapping");
    *mapping = fields;
    if (!tsearch(mapping, &table->root, compare_mappings)) fatal("out of memory for a mapping");
    return mapping;
}

void table_remove(struct table *table, struct mapping *mapping) {
    tdelete(mapping, &table->root, compare_mappings);
    if (mapping->state == MAPPING_LEAVING) table->leaving--;
    mapping->state = MAPPING_REMOVED;
}

void table_discard(struct table *table, struct mapping *mapping) {
    table_remove(table, mapping);
    if (mapping->pins == 0) mapping_free(mapping);
}

struct walk {
    void (*visit)(struct mapping *, void *);
    void *data;
};

static _Thread_local const struct walk *walk; // twalk passes no argument on.

static void walk_node(const void *node, VISIT order, UNUSED int depth) {
    if (order == postorder || order == leaf)
        walk->visit(*(struct mapping *const *)node, walk->data);
}

void table_for_each(const struct table *table, void visit(struct mapping *, void *), void *data) {
    const struct walk *outer = walk, inner = {visit, data};
    walk = &inner;
    twalk(table->root, walk_node);
    walk = outer;
}

void mapping_free(struct mapping *mapping) {
    free(mapping->attachments.at);
    free(mapping);
}

size_t mapping_first_attachment(const struct mapping *mapping, size_t offset) {
    size_t low = 0, high = mapping->attachments.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mapping->attachments.at[middle].offset + sizeof(void *) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool mapping_attach(struct mapping *mapping, struct attachment attachment) {
    size_t index = mapping_first_attachment(mapping, attachment.offset);
    size_t later = mapping->attachments.count - index;
    if (later == 0 || mapping->attachments.at[index].offset != attachment.offset) {
        VECTOR_PUSH(mapping->attachments, attachment);
        struct attachment *place = &mapping->attachments.at[index];
        memmove(place + 1, place, later * sizeof *place);
    } else if (mapping->attachments.at[index].value == attachment.value) {
        return false;
    }
    mapping->attachments.at[index] = attachment;
    return true;
}
