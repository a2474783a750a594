// How the routines of omp.h are defined. The function is `routine_NAME`, which has the type that
// omp.h declares and which the Fortran bindings call too.
#pragma once

#include <omp.h>

#include "abi/export.h"

#define DECLARE_ROUTINE(name) __typeof__(name) routine_##name

// A routine of both libgomp, where it has `version`, and libomp.
#define ROUTINE(version, result, name, ...)                                                        \
    DECLARE_ROUTINE(name);                                                                         \
    EXPORT_GNU(routine_##name, name, version);                                                     \
    result routine_##name(__VA_ARGS__)

// A routine that only libomp has.
#define LLVM_ROUTINE(result, name, ...)                                                            \
    DECLARE_ROUTINE(name);                                                                         \
    EXPORT_LLVM(routine_##name, name);                                                             \
    result routine_##name(__VA_ARGS__)

// The two forms of a routine on which libgomp and libomp differ. The second is `llvm_NAME`.
#define GNU_FORM(version, result, name, ...)                                                       \
    DECLARE_ROUTINE(name);                                                                         \
    EXPORT_AS(routine_##name, #name "@@" version);                                                 \
    result routine_##name(__VA_ARGS__)

#define LLVM_FORM(result, name, ...)                                                               \
    __typeof__(name) llvm_##name;                                                                  \
    EXPORT_AS(llvm_##name, #name "@VERSION");                                                      \
    result llvm_##name(__VA_ARGS__)

// Routines that libomp declares only for Fortran.
int kmp_get_num_known_threads(void);
int kmp_get_cancellation_status(int kind);
