// Memory for the runtime's own structures. All of it is released with free().
#pragma once

#include <stddef.h>

// Zeroed and aligned to a pair of cache lines; NULL when the system refuses.
void *try_allocate_lines(size_t size);

// These end the program with a message that names `purpose` when the system refuses.
void *allocate_lines(size_t size, const char *purpose); // As try_allocate_lines.
void *allocate_zeroed(size_t count, size_t size, const char *purpose);
void *allocate_aligned(size_t size, size_t alignment, const char *purpose); // Not zeroed.
void *reallocate(void *block, size_t count, size_t size, const char *purpose);
