// Follows the address of a local through the program, to learn who may use its memory.
#pragma once

#include "compiler/ir.h"

struct flow {
    bool escapes;        // It goes where it cannot be followed, so any thread may get it.
    bool reaches_region; // It is among a parallel region's arguments, or can be found from them.
    bool has_atomics;    // The hardware has none on a stack.
    // What that region does with the memory. A reduction's result is stored by thread 0 alone.
    bool is_read, is_written, takes_reduction;
    bool goes_to_user_code; // Outside regions, to a function that the compiler did not outline.
};

// `local` is an alloca or a call of ALLOCATE_SHARED. Regions have the bodies of regions_adapt.
struct flow flow_of(Value local);
