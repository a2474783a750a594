// What the tests of the tools use of this header, to look into their own program.
#pragma once

#include <stddef.h>

__declspec(dllimport) void *GetModuleHandleA(const char *name);
__declspec(dllimport) void *GetProcAddress(void *module, const char *name);
__declspec(dllimport) void *RtlPcToFileHeader(const void *address, void **module);

#define RTLD_DEFAULT GetModuleHandleA(NULL)
#define dlsym GetProcAddress

typedef struct {
    void *dli_fbase;
} Dl_info;

static inline int dladdr(const void *address, Dl_info *found) {
    return RtlPcToFileHeader(address, &found->dli_fbase) != NULL;
}
