// What the search for a tool needs from the loader is done ahead of it: when this library is
// loaded, and before each dlopen that `heddle run` sees. The first OpenMP call is no safe time for
// that. A library's constructor may hold the loader's lock while it waits for the calling thread,
// another thread may be inside dl_iterate_phdr, or the process may have been forked meanwhile.
#pragma once

#include <omp-tools.h>
#include <stdbool.h>

typedef __typeof__(ompt_start_tool) start_function;

// The ompt_start_tool of the program or of a library that came with it, or NULL.
start_function *foreseen_start(void);

// The path of a library that was opened later and defines one, or NULL.
const char *foreseen_library(void);

// NULL for a library without one of its own.
start_function *start_function_of(void *library);

// Whether all the OpenMP code that was loaded by then calls libomp's interface.
bool foreseen_code_is_kmp_only(void);
