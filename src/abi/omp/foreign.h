// A clang program may bring LLVM's own libomptarget, which then owns the devices. Like libomp,
// Heddle passes the questions about them on to it.
#pragma once

#include "core/device/device.h"
#include "os/library.h"

// That library's routine of the same name and type, or NULL. If it lacks one, the search goes on
// into the library that it needs, which is Heddle.
static inline void *foreign_routine(const char *name) {
    void *routine = device_provider() ? NULL : os_symbol_of_loaded("libomptarget", name);
    return os_is_own_code(routine) ? NULL : routine;
}
#define FOREIGN_ROUTINE(name) ((__typeof__(name) *)foreign_routine(#name))

#define RETURN_IF_FOREIGN(name, ...)                                                               \
    do {                                                                                           \
        __typeof__(name) *foreign = FOREIGN_ROUTINE(name);                                         \
        if (foreign) return foreign(__VA_ARGS__);                                                  \
    } while (0)
