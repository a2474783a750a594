// The names to which a loaded library answers.
#pragma once

#include <link.h>
#include <stdbool.h>

// Whether the library was asked for by this name, or has been given it.
bool alias_exists(const struct link_map *library, const char *name);

// From now on the loader takes `library`, which must never be unloaded, for `name`.
void alias_add(struct link_map *library, const char *name);
