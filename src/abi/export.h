// How entry points are defined and given their symbol versions.
//
//     GNU_ENTRY("GOMP_1.0", void, GOMP_barrier, void) { ... }
//     LLVM_ENTRY(void, __kmpc_barrier, const struct kmp_location *location, int32_t gtid) { ... }
//
// The function itself is the static `entry_NAME`; only its versioned aliases leave the library.
#pragma once

#include "base/compiler.h"

// Gives `function` a further public name, such as "omp_set_lock@OMP_1.0" ("@@" for the default).
#define EXPORT_AS(function, versioned_name) VERSIONED_ALIAS(function, versioned_name, __COUNTER__)

// Exports a name of libgomp at its version there, and at libomp's one version.
#define EXPORT_GNU(function, name, version)                                                        \
    EXPORT_AS(function, #name "@@" version);                                                       \
    EXPORT_AS(function, #name "@VERSION")

// Exports a name that only libomp has.
#define EXPORT_LLVM(function, name) EXPORT_AS(function, #name "@@VERSION")

#define GNU_ENTRY(version, result, name, ...)                                                      \
    static result entry_##name(__VA_ARGS__);                                                       \
    EXPORT_GNU(entry_##name, name, version);                                                       \
    static result entry_##name(__VA_ARGS__)

#define LLVM_ENTRY(result, name, ...)                                                              \
    static result entry_##name(__VA_ARGS__);                                                       \
    EXPORT_LLVM(entry_##name, name);                                                               \
    static result entry_##name(__VA_ARGS__)

// An entry point that only Heddle's own libraries call.
#define PRIVATE_ENTRY LLVM_ENTRY

// Where the program called the entry point; the core passes it on to tools.
#define CALLER __builtin_return_address(0)
