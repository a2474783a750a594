// Holds Heddle's tables of the driver interface against the toolkit's header, while compiling.
#include <cuda.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "offload/cuda/driver_tables.h"

#define SAME_SIGNATURE(name, ...)                                                                  \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult(__VA_ARGS__)), #name);
CUDA_CALLS(SAME_SIGNATURE)

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
CUDA_RESULTS(SAME_VALUE)
CUDA_DEVICE_ATTRIBUTES(SAME_VALUE)
CUDA_FUNCTION_ATTRIBUTES(SAME_VALUE)
CUDA_POINTER_ATTRIBUTES(SAME_VALUE)
CUDA_LIMITS(SAME_VALUE)
CUDA_JIT_OPTIONS(SAME_VALUE)
CUDA_MEMORY_TYPES(SAME_VALUE)
CUDA_FLAGS(SAME_VALUE)

#define FIELD(type, field) type field;
struct our_copy {
    CUDA_MEMCPY2D_FIELDS(FIELD)
};
#define SAME_FIELD(type, field)                                                                    \
    _Static_assert(offsetof(struct our_copy, field) == offsetof(CUDA_MEMCPY2D, field), #field);
CUDA_MEMCPY2D_FIELDS(SAME_FIELD)
_Static_assert(sizeof(struct our_copy) == sizeof(CUDA_MEMCPY2D), "CUDA_MEMCPY2D");

_Static_assert(__builtin_types_compatible_p(CUdevice, int), "CUdevice");
_Static_assert(__builtin_types_compatible_p(CUdeviceptr, unsigned long long), "CUdeviceptr");
_Static_assert(__builtin_types_compatible_p(CUstreamCallback, void (*)(CUstream, CUresult, void *)),
               "CUstreamCallback");
_Static_assert(sizeof(CUuuid) == 16, "CUuuid");

// The symbol that a program compiled against cuda.h would import for a call.
#define STRING(text) #text
#define EXPANDED(name) STRING(name)
#define COUNT_RENAMED(name, ...) renamed += is_outdated(#name, EXPANDED(name));

// The first cuEventElapsedTime is kept: its successor needs a CUDA 12.8 driver.
static int is_outdated(const char *ours, const char *theirs) {
    if (strcmp(ours, theirs) == 0 || strcmp(ours, "cuEventElapsedTime") == 0) return 0;
    printf("cuda.h uses %s in place of %s\n", theirs, ours);
    return 1;
}

int main(void) {
    int renamed = 0;
    CUDA_CALLS(COUNT_RENAMED)
    return renamed;
}
