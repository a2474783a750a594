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
    struct needs needs;
    uint32_t max_threads, max_dynamic_shared;
};

void module_release(CUmodule module);

// image.c

// Where a caller wants the reason for a refusal. With no `text`, the user is told.
struct error_log {
    char *text;
    void **size; // Its capacity, and afterwards the length of the reason.
};
struct error_log find_error_log(unsigned option_count, const CUjit_option *options, void **values);

// An image is one text of PTX, or what cuLinkComplete gave. Releases the lock for a while.
CUresult decode_image(const char *image, struct error_log log, struct module **decoded);
