// The command line that clang gives to a linker for NVIDIA GPUs.
#pragma once

#include "base/vector.h"

struct options {
    const char *output, *architecture;
    bool strips_lines;
    VECTOR(const char *) inputs;
    VECTOR(const char *) for_llvm; // From -mllvm and the like.
};

void options_read(struct options *options, char **arguments);

// The version of PTX for an architecture, as LLVM's feature. Ends the link if Heddle has none.
const char *ptx_version_for(const char *architecture);
