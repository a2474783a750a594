// Chooses how many teams a kernel gets, and how many threads each has.
#pragma once

#include "offload/modules.h"

struct geometry {
    unsigned teams, threads;
    struct gpu_grid grid;
};

// False if the back end fails.
bool geometry_choose(struct geometry *geometry, const struct device *device, struct kernel *kernel,
                     const struct kernel_arguments *arguments);
