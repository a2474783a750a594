// The kernels on the host. Every input is a small whole number, so every result is exact, in
// whatever order a device adds.
#pragma once

#include "kernels.h"

#define DECLARE_EXPECTED(name, description) double expected_##name(struct data data);
KERNELS(DECLARE_EXPECTED)
