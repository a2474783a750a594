// Interop objects, which lend a program a device's context and a stream.
#pragma once

#include "core/device/provider.h"

struct interop *interop_create(int number, bool targetsync);
void interop_wait(struct interop *interop);
void interop_destroy(struct interop *interop);
