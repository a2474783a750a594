// The names of device code as a program's author wrote them.
#pragma once

enum { NAME_SIZE = 400 };

// Loads the C++ library for its demangler. Reports are written on the driver's own threads, which
// must not wait for the dynamic loader, so this is done as a module is loaded.
void prepare_to_demangle(void);

// Returns `name` itself, or its C++ or Fortran form in `buffer`.
const char *readable_name(const char *name, char buffer[NAME_SIZE]);
#define READABLE(name) readable_name(name, (char[NAME_SIZE]){0})
