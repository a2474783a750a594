// The devices that a program can use, and their lives from discovery to the end of the process.
#pragma once

#include <pthread.h>

#include "offload/completer.h"
#include "offload/host.h"
#include "offload/origin.h"
#include "offload/pool.h"
#include "offload/programs.h"
#include "offload/streams.h"
#include "offload/table.h"

// `load_lock` is taken before `lock`, and that before the pool's.
struct device {
    // Constant after discovery, but for the GPU's context.
    int number;
    struct gpu gpu;
    struct settings settings;

    pthread_mutex_t load_lock; // Held to start or stop the device, and to load or unload images.
    bool started;
    VECTOR(struct module *) modules;
    // One more than the serial number of the last program loaded, or 0 while the device is stopped.
    // Its release publishes the context and the modules' variables.
    _Atomic uint64_t loaded;

    LINE_ALIGNED pthread_mutex_t lock; // Guards the fields down to `allocations`.
    pthread_cond_t progress;           // A mapping has left, or an operation has sent its values.
    struct table table;
    uint64_t last_pass;
    bool unified_memory; // A program requires it: host storage needs no copy.
    void *kernels;       // For tsearch: those launched so far, by host address.
    struct operation *idle_operations;
    unsigned busy_operations;
    struct streams streams;
    struct table allocations; // The program's own, by device address.

    _Atomic unsigned leases; // The program's allocations, pins and interop objects, by any thread.
    struct pool pool;
    struct completer completer;
};

// Looks for devices on the first call.
int devices_count(void);

// `number` is below devices_count(). The device may not have been started.
struct device *device_at(int number);

// As device_at, but starts the device, and loads what has been registered since the last call.
struct device *device_ready(int number);

// The ready device for a construct's `device` clause, or NULL if it is to run on the host.
struct device *device_select(int64_t number, const struct origin *origin);

// Once the process exits, nothing is deferred and no image is unloaded.
bool devices_are_exiting(void);

// For an exit after a fault, which must not wait for the devices.
void devices_abandon(void);

void devices_unload(const struct program *program);

// Fails while the device is at work.
bool device_pause(struct device *device, bool hard);
