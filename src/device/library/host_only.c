// The routines whose effect in a target region the specification leaves open, because they manage
// devices. An image that merely mentions one still loads.
#include "../gpu.h"

#include <omp.h>

#define HOST_ONLY(type, name, ...)                                                                 \
    type name(__VA_ARGS__) { fail_plainly(#name " cannot be called in a target region"); }

HOST_ONLY(void, omp_display_env, int)
HOST_ONLY(int, omp_pause_resource, omp_pause_resource_t, int)
HOST_ONLY(int, omp_pause_resource_all, omp_pause_resource_t)
HOST_ONLY(int, omp_get_device_from_uid, const char *)
HOST_ONLY(const char *, omp_get_uid_from_device, int)
HOST_ONLY(void *, omp_get_mapped_ptr, const void *, int)
HOST_ONLY(void *, omp_target_alloc, size_t, int)
HOST_ONLY(void, omp_target_free, void *, int)
HOST_ONLY(int, omp_target_is_present, const void *, int)
HOST_ONLY(int, omp_target_is_accessible, const void *, size_t, int)
HOST_ONLY(int, omp_target_associate_ptr, const void *, const void *, size_t, size_t, int)
HOST_ONLY(int, omp_target_disassociate_ptr, const void *, int)
HOST_ONLY(void *, omp_target_memset, void *, int, size_t, int)
HOST_ONLY(int, omp_target_memcpy, void *, const void *, size_t, size_t, size_t, int, int)
HOST_ONLY(int, omp_target_memcpy_rect, void *, const void *, size_t, int, const size_t *,
          const size_t *, const size_t *, const size_t *, const size_t *, int, int)
