// Starts a target region's kernel.
#pragma once

#include "offload/modules.h"
#include "offload/operation.h"

// The operation's items have been mapped, and their values sent.
void launch_kernel(struct operation *operation, struct kernel *kernel,
                   const struct kernel_arguments *arguments);
