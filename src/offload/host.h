// What the offload library uses of the host runtime.
#pragma once

#include "config/settings.h"
#include "core/device/provider.h"
#include "offload/abi.h"

EXPORTED void heddle_offload_attach(const struct offload_provider *provider);
EXPORTED void heddle_device_settings(int device, struct settings *values);

// Inside a deferred target task, returns an event without which the task does not complete.
// Elsewhere returns NULL.
EXPORTED void *heddle_task_hold(void);
EXPORTED void omp_fulfill_event(void *event);

EXPORTED int omp_get_default_device(void);
EXPORTED void __kmpc_omp_wait_deps(const struct source_location *location, int32_t gtid,
                                   int32_t count, void *dependences, int32_t unaliased_count,
                                   void *unaliased);
