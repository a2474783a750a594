// The data that clang-22 hands to the offload library.
#pragma once

#include "base/compiler.h"

// `text` is ";file;function;line;column;;", with "unknown" and 0 in a program built without -g.
struct source_location {
    int32_t reserved[4];
    const char *text;
};

enum { ENTRY_VERSION = 1, ENTRY_KIND_OPENMP = 1 };
enum { ENTRY_INDIRECT = 8, ENTRY_REQUIRES = 16, ENTRY_VIRTUAL_TABLE = 32 };

// A kernel (of size 0), a variable, an indirect function, a table of virtual functions or a
// `requires` directive.
struct offload_entry {
    uint64_t zero; // Compilers before clang-20 have an address here, in a shorter record.
    uint16_t version;
    uint16_t kind;
    uint32_t flags;
    void *host;
    const char *name;
    uint64_t size;
    uint64_t data;
    void *auxiliary;
};

enum { REQUIRES_REVERSE_OFFLOAD = 2, REQUIRES_UNIFIED_MEMORY = 8 };

struct image_descriptor {
    const char *start, *end;
    const struct offload_entry *entries, *entries_end;
};

// One for each executable or shared library, with an image for each architecture.
struct binary_descriptor {
    int32_t image_count;
    const struct image_descriptor *images;
    const struct offload_entry *entries, *entries_end;
};

// The bits of a list item's type.
#define ITEM_TO UINT64_C(0x1)
#define ITEM_FROM UINT64_C(0x2)
#define ITEM_ALWAYS UINT64_C(0x4)
#define ITEM_DELETE UINT64_C(0x8)
#define ITEM_POINTEE UINT64_C(0x10)   // `base` is the address of a pointer to attach to the item.
#define ITEM_PARAMETER UINT64_C(0x20) // The kernel takes the item's device base address.
#define ITEM_RETURN UINT64_C(0x40)    // The program wants that address: use_device_ptr or _addr.
#define ITEM_PRIVATE UINT64_C(0x80)
#define ITEM_LITERAL UINT64_C(0x100) // `base` is a value.
#define ITEM_IMPLICIT UINT64_C(0x200)
#define ITEM_CLOSE UINT64_C(0x400)
#define ITEM_PRESENT UINT64_C(0x1000)
#define ITEM_HOLD UINT64_C(0x2000)
// Maps nothing: `base` and `size` are those of a pointer to attach to the storage at `begin`.
#define ITEM_ATTACH UINT64_C(0x4000)
#define ITEM_NULL_IF_ABSENT UINT64_C(0x8000)
// clang's own description of a strided section, which cannot be trusted. Heddle's is in section.h.
#define ITEM_STRIDED UINT64_C(0x100000000000)
#define ITEM_MEMBER UINT64_C(0xffff000000000000) // The place of the structure that holds the item.

// A user-defined mapper, which calls __tgt_push_mapper_component for each part of the item.
typedef void mapper_function(void *handle, void *base, void *begin, int64_t size, int64_t type,
                             const char *name);

// A construct's list items. `names` and `mappers` may be NULL; a name is ";text;file;line;col;;".
struct clauses {
    void **bases;
    void **begins;
    const int64_t *sizes;
    const uint64_t *types;
    const char *const *names;
    mapper_function *const *mappers;
};

enum { KERNEL_ARGUMENTS_VERSION = 3, KERNEL_NOWAIT = 1 };

struct kernel_arguments {
    uint32_t version;
    uint32_t item_count;
    struct clauses clauses;
    uint64_t trip_count; // Of the distribute loop; 0 when unknown.
    uint64_t flags;
    int32_t teams[3];   // 0 without num_teams, and -1 without a teams construct.
    int32_t threads[3]; // 0 without thread_limit or num_threads.
    uint32_t dynamic_shared_size;
};

enum { DEFAULT_DEVICE = -1, INVALID_DEVICE = -2 };

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)
