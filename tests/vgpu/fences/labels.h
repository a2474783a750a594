// Included before each source of the device runtime, this makes every fence say in the PTX where in
// the source it stands.
#pragma once

#include "gpu.h"

#define TEXT_OF(number) #number
#define LABELLED(instruction, line)                                                                \
    __asm__ volatile(instruction " // fence at " __FILE__ ":" TEXT_OF(line)::: "memory")
#define fence_block() LABELLED("membar.cta;", __LINE__)
#define fence_device() LABELLED("membar.gl; ", __LINE__)
