// The device memory routines. The core serves the standard ones through this table.
#pragma once

#include "core/device/provider.h"

extern const struct offload_provider routines;
