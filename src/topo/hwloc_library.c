#include "topo/hwloc_library.h"

#include <dlfcn.h>

static const char soname[] = "libhwloc.so.15";

// 0 when `handle` has no hwloc.
static unsigned major_version(void *handle) {
    __typeof__(hwloc_get_api_version) *version = dlsym(handle, "hwloc_get_api_version");
    return version ? version() >> 16 : 0;
}

static bool resolve(struct hwloc_library *library, void *handle) {
    if (major_version(handle) != HWLOC_API_VERSION >> 16) return false;
    bool complete = true;
#define FIND(name) library->name = dlsym(handle, "hwloc_" #name);
#define REQUIRE(name) complete &= library->name != NULL;
    HWLOC_REQUIRED(FIND)
    HWLOC_OPTIONAL(FIND)
    HWLOC_REQUIRED(REQUIRE)
    return complete;
}

// hwloc has no symbol versions, so a second copy would call into the one that the program already
// has (MPI's, often). That one is used if it will do; otherwise ours gets a namespace to itself.
bool hwloc_library_open(struct hwloc_library *library) {
    if (resolve(library, RTLD_DEFAULT)) return true;
    void *handle = major_version(RTLD_DEFAULT) ? dlmopen(LM_ID_NEWLM, soname, RTLD_LAZY)
                                               : dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    return handle && resolve(library, handle);
}
