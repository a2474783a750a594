// A clang program may bring LLVM's own libomptarget, which then owns the devices. Like libomp,
// Heddle passes the questions about them on to it.
#pragma once

#include "core/device/device.h"
#include "os/library.h"

// That library's routine of the same name and type, or NULL.
#define FOREIGN_ROUTINE(name)                                                                      \
    (device_provider() ? NULL : (__typeof__(name) *)os_symbol_versioned(#name, "VERS1.0"))

#define RETURN_IF_FOREIGN(name, ...)                                                               \
    do {                                                                                           \
        __typeof__(name) *foreign = FOREIGN_ROUTINE(name);                                         \
        if (foreign) return foreign(__VA_ARGS__);                                                  \
    } while (0)
