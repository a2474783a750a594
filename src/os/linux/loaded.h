// The loaded libraries and their exported names, read without the loader's locks.
#pragma once

#include <link.h>

// Calls `visit` for each library whose path has `part` or `other_part` in it. The walk ends early
// if another thread unloads a library, and does not begin where the C library cannot tell.
void loaded_libraries_visit(const char *part, const char *other_part,
                            void (*visit)(const struct link_map *library));

// The library's own definition of a name, or NULL.
void *loaded_symbol(const struct link_map *library, const char *name);
