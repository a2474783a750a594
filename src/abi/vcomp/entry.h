// The entry points of vcomp140.dll, which code from Microsoft's compiler calls under /openmp.
// Microsoft does not describe them. tests/windows/vcomp holds what is known, and runs on both DLLs.
#pragma once

#include "abi/export.h"
#include "core/thread.h"

#define EXPORT_VCOMP(function, name) EXPORT_AS(function, #name "@VCOMP")

#define VCOMP_ENTRY(result, name, ...)                                                             \
    static result entry_##name(__VA_ARGS__);                                                       \
    EXPORT_VCOMP(entry_##name, name);                                                              \
    static result entry_##name(__VA_ARGS__)
