// Foresees what a dlopen will load.
//
// It follows paths, RPATH, RUNPATH and LD_LIBRARY_PATH, which is where packages keep runtimes of
// their own. The system's libraries ask for the usual names, so its folders are left out.
#pragma once

#include "cli/loader/elf_file.h"

struct needs_visitor {
    // Hears each name that is asked for, and returns whether that library is to be read.
    bool (*wants)(struct needs_visitor *visitor, const char *name);
    void (*reads)(struct needs_visitor *visitor, const char *path, const struct elf_file *file);
};

// `caller` is an address in the code that opens `name`, or NULL.
void needs_walk(struct needs_visitor *visitor, const char *name, const void *caller);
