// The interop construct. The host has no foreign runtime, so its objects are omp_interop_none.
#include "abi/export.h"
#include "abi/gomp/depend.h"
#include "core/device/device.h"

enum { INTEROP_TARGETSYNC = 2 };

GNU_ENTRY("GOMP_5.1.3", void, GOMP_interop, int number, int init_count, struct interop **init[],
          const int types[], UNUSED const char *preferences[], int use_count, struct interop *use[],
          int destroy_count, struct interop **destroy[], unsigned flags, void **depend) {
    const struct offload_provider *provider = device_provider();
    gomp_await_dependences(depend, flags & GOMP_NOWAIT && !provider, CALLER);
    int device = init_count ? device_resolve(number, "the interop construct") : NO_DEVICE;
    for (int i = 0; i < init_count; i++)
        *init[i] =
            device < 0 ? NULL : provider->interop_create(device, types[i] & INTEROP_TARGETSYNC);
    for (int i = 0; i < use_count; i++)
        if (use[i]) provider->interop_wait(use[i]);
    for (int i = 0; i < destroy_count; i++) {
        if (*destroy[i]) provider->interop_destroy(*destroy[i]);
        *destroy[i] = NULL;
    }
}
