// The host storage that is present on one device. The device's lock guards everything here.
#pragma once

#include "base/vector.h"

enum mapping_kind {
    MAPPING_COUNTED,    // Made by a map clause.
    MAPPING_VARIABLE,   // A `declare target` variable; stays until its image is unloaded.
    MAPPING_ASSOCIATED, // Made by omp_target_associate_ptr.
};

enum mapping_state {
    MAPPING_PRESENT,
    MAPPING_LEAVING, // Its count is zero, but it may not be mapped again until it is copied back.
    MAPPING_REMOVED,
};

// A pointer inside a mapping that holds a device address on the device. Copies leave it alone.
struct attachment {
    size_t offset;
    char *value;
};

enum reference_kind { REFERENCE_PLAIN, REFERENCE_HOLD, REFERENCE_KINDS };

// What one pass of a construct over its items has done to a mapping.
struct visit {
    uint64_t pass;
    bool created;
    bool counted[REFERENCE_KINDS];
    size_t last_transfer[2]; // In each direction, counted from 1; 0 for none.
};

struct mapping {
    // Constant, so whoever has pinned the mapping may read these without the lock.
    char *host, *device;
    size_t size;
    char *base;     // Of the item that made the mapping: `p` for p[2:n].
    size_t padding; // Of the device block, before `device`.
    enum mapping_kind kind;

    enum mapping_state state;
    uint64_t references[REFERENCE_KINDS];
    unsigned pins; // Operations that use the mapping. The last one frees a removed mapping.
    struct visit visit;
    VECTOR(struct attachment) attachments; // In order of offset.
    struct operation *writer;              // The last one to give it values, until that one ends.
    uint64_t writer_pass;
};

struct table {
    void *root;     // For tsearch, which keeps the tree balanced.
    size_t leaving; // Mappings in that state.
};

static inline bool mapping_contains(const struct mapping *mapping, const char *host, size_t size) {
    return size <= mapping->size &&
           (uintptr_t)host - (uintptr_t)mapping->host <= mapping->size - size;
}

// `host` may lie outside the mapping, as the base of an array section does.
static inline char *mapping_translate(const struct mapping *mapping, const char *host) {
    return (char *)((uintptr_t)mapping->device + ((uintptr_t)host - (uintptr_t)mapping->host));
}

// A mapping that overlaps the storage, even one that is leaving. `size` is not zero.
struct mapping *table_find_any(const struct table *table, const char *host, size_t size);

// A present mapping that overlaps the storage. With `size` zero, the one that a pointer with this
// value refers to: one that holds the address, or failing that, one whose base leads up to it.
struct mapping *table_find(const struct table *table, const char *host, size_t size);

// Adds a copy of `fields`, which must overlap no mapping.
struct mapping *table_add(struct table *table, struct mapping fields);
void table_remove(struct table *table, struct mapping *mapping);

// Removes and frees a mapping that owns no device memory; a pinned one is freed later.
void table_discard(struct table *table, struct mapping *mapping);

// In order of host address. `visit` must not change the table.
void table_for_each(const struct table *table, void visit(struct mapping *, void *), void *data);

// Frees the record only.
void mapping_free(struct mapping *mapping);

// Says whether the pointer had no attachment, or another one.
bool mapping_attach(struct mapping *mapping, struct attachment attachment);

// The index of the first attachment that ends after `offset`.
size_t mapping_first_attachment(const struct mapping *mapping, size_t offset);
