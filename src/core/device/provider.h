// What the offload library, or a program's own libgomp, gives the core, so that the device routines
// can reach other devices.
//
// The core decodes device numbers, serves the host itself and checks the arguments that need no
// device. So `device` is always below device_count(), and sizes are never zero. `caller` is where
// the program called the routine, for tools. Any thread may call any function.
#pragma once

#include "base/compiler.h"

enum { PROVIDER_HOST = -1 }; // One side of a copy, never both.

struct copy_side {
    char *address; // With the routine's offset added, for a plain copy.
    int device;    // A device, or PROVIDER_HOST.
    // Only for rectangles, in elements, outermost dimension first.
    const size_t *offsets;
    const size_t *dimensions;
};

struct device_copy {
    struct copy_side to, from;
    size_t element_size;  // All the bytes of a plain copy.
    unsigned rank;        // 0 for a plain copy.
    const size_t *volume; // `rank` extents, in elements.
    // Set inside the target task of an _async routine: the copy may then hold that task
    // (heddle_task_hold) and return before it is done. The arrays are not read after the return.
    bool nowait;
};

// Memory that the host allocates through a device's driver.
enum driver_memory {
    MEMORY_DEVICE,
    MEMORY_PINNED,  // On the host, page-locked; every device can reach it.
    MEMORY_MANAGED, // Moves between the host and the devices on demand.
};

// An omp_interop_t points at one of these. It is constant from its creation to its destruction.
struct interop {
    int runtime_id;           // omp_ipr_fr_id
    const char *runtime_name; // omp_ipr_fr_name
    int vendor_id;            // omp_ipr_vendor
    const char *vendor_name;  // omp_ipr_vendor_name
    int device_number;        // omp_ipr_device_num
    // There is no omp_ipr_platform. Each `_type` is what omp_get_interop_type_desc returns.
    intptr_t device; // omp_ipr_device, an integer.
    const char *device_type;
    void *context; // omp_ipr_device_context
    const char *context_type;
    void *targetsync; // omp_ipr_targetsync; NULL unless it was asked for.
    const char *targetsync_type;
};

// The functions that return bool say whether they succeeded.
struct offload_provider {
    // Looks for devices on the first call. 0 under OMP_TARGET_OFFLOAD=disabled.
    int (*device_count)(void);
    const char *(*device_uid)(int device); // Lives as long as the process.

    void *(*allocate)(int device, enum driver_memory kind, size_t size, const void *caller);
    void (*release)(int device, enum driver_memory kind, void *address, const void *caller);
    bool (*copy)(const struct device_copy *copy, const void *caller);
    bool (*fill)(int device, void *address, int byte, size_t size, bool nowait, const void *caller);

    // NULL when `host` is not present; this serves omp_target_is_present too.
    void *(*mapped_address)(int device, const void *host);
    bool (*is_accessible)(int device, const void *host, size_t size);
    bool (*associate)(int device, const void *host, void *address, size_t size, const void *caller);
    bool (*disassociate)(int device, const void *host, const void *caller);

    // Page-locks memory that the host already has, for the allocator trait `pinned`. A provider
    // without these two allocates only MEMORY_DEVICE.
    bool (*pin)(void *host, size_t size);
    bool (*unpin)(void *host);

    struct interop *(*interop_create)(int device, bool targetsync); // NULL on failure.
    void (*interop_wait)(struct interop *interop);                  // For its targetsync, if any.
    void (*interop_destroy)(struct interop *interop);               // Waits first.

    // A soft pause gives back cached memory. A hard one also drops every mapping and image.
    bool (*pause)(int device, bool hard);
};

// The core exports `void heddle_offload_attach(const struct offload_provider *)`. The library calls
// it once, from its constructor, and is never unloaded.
