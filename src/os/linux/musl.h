// What glibc declares and musl does not. A build for musl includes this before every file.
#pragma once

#include <dlfcn.h>

// musl has no symbol versions, and one set of libraries for the whole process.
#define dlvsym(library, name, version) ((void)(version), dlsym(library, name))
#define dlmopen(space, path, flags) dlopen(path, flags)

// The program's handle is the first link map.
#define _r_debug ((struct r_debug){.r_map = dlopen(NULL, RTLD_LAZY), .r_state = RT_CONSISTENT})
