// hwloc looks up some routines of the system each time that it starts, under a lock of Heddle's.
// That could wait for the loader's lock, whose holder may be waiting for Heddle's. So the build
// points hwloc at these, which answer from Heddle's own imports.
#include <string.h>

#include "os/windows/system.h"

NTSYSAPI NTSTATUS NTAPI RtlGetVersion(OSVERSIONINFOW *version);

static HMODULE find_library(UNUSED const char *name) { return (HMODULE)&own_image; }

// hwloc does without those that only bind memory.
static FARPROC find_routine(UNUSED HMODULE library, const char *name) {
#define OFFER(routine)                                                                             \
    if (strcmp(name, #routine) == 0) return (FARPROC)(void *)(routine)
    OFFER(GetActiveProcessorGroupCount);
    OFFER(GetActiveProcessorCount);
    OFFER(GetCurrentProcessorNumber);
    OFFER(GetCurrentProcessorNumberEx);
    OFFER(SetThreadGroupAffinity);
    OFFER(GetThreadGroupAffinity);
    OFFER(GetNumaAvailableMemoryNodeEx);
    OFFER(GetLogicalProcessorInformationEx);
    OFFER(RtlGetVersion);
    return NULL;
}

// hwloc's headers declare all three as imports, which are called through pointers with these names.
// The last makes the copy on the heap that hwloc frees it to.
void *const private_hwloc_find_library __asm__("__imp_private_hwloc_library") = find_library;
void *const private_hwloc_find_routine __asm__("__imp_private_hwloc_routine") = find_routine;
void *const private_hwloc_strdup __asm__("__imp__strdup") = strdup;
