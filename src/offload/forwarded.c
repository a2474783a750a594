// The routines that LLVM keeps in its offload library, and Heddle in the core. A program linked to
// LLVM's asks for them at this library's version, and the loader resolves each to the core's.
#include "offload/abi.h"

#define FORWARDED_ROUTINES(X)                                                                      \
    X(omp_get_device_from_uid)                                                                     \
    X(omp_get_device_num)                                                                          \
    X(omp_get_initial_device)                                                                      \
    X(omp_get_interop_int)                                                                         \
    X(omp_get_interop_name)                                                                        \
    X(omp_get_interop_ptr)                                                                         \
    X(omp_get_interop_str)                                                                         \
    X(omp_get_interop_type_desc)                                                                   \
    X(omp_get_mapped_ptr)                                                                          \
    X(omp_get_num_devices)                                                                         \
    X(omp_get_uid_from_device)                                                                     \
    X(omp_target_alloc)                                                                            \
    X(omp_target_associate_ptr)                                                                    \
    X(omp_target_disassociate_ptr)                                                                 \
    X(omp_target_free)                                                                             \
    X(omp_target_is_accessible)                                                                    \
    X(omp_target_is_present)                                                                       \
    X(omp_target_memcpy)                                                                           \
    X(omp_target_memcpy_async)                                                                     \
    X(omp_target_memcpy_rect)                                                                      \
    X(omp_target_memcpy_rect_async)                                                                \
    X(omp_target_memset)                                                                           \
    X(omp_target_memset_async)

// Only their addresses are used.
typedef void routine(void);

#define FORWARD(name)                                                                              \
    EXPORTED routine name;                                                                         \
    __attribute__((used)) static routine *resolve_##name(void) { return name; }                    \
    EXPORTED routine heddle_##name __attribute__((ifunc("resolve_" #name)));                       \
    __asm__(".symver heddle_" #name ", " #name "@VERS1.0, remove");
FORWARDED_ROUTINES(FORWARD)
