// Modules and kernels as the program holds them. The driver's lock guards them.
#pragma once

#include "vgpu/driver/driver.h"
#include "vgpu/ptx/module.h"

struct CUmod_st {
    struct handle handle;
    struct module *decoded;
    unsigned users; // The program, until it unloads the module, and each queued launch.
    VECTOR(CUfunction) functions;
};

struct CUfunc_st {
    struct handle handle;
    CUmodule module;
    const struct function *kernel;
    uint32_t max_threads, static_shared, max_dynamic_shared;
};

void module_release(CUmodule module);
